package memory

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

type credentialKey struct{ owner, api string }

func (s *store) Credential(ctx context.Context, owner, api string) ([]byte, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	token, ok := s.credentials[credentialKey{owner, api}]
	if !ok {
		return nil, state.ErrNotFound
	}
	return bytes.Clone(token), nil
}

func (s *store) Credentials(ctx context.Context) ([]state.Credential, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	var all []state.Credential
	for key, token := range s.credentials {
		all = append(all, state.Credential{Owner: key.owner, API: key.api, Token: bytes.Clone(token)})
	}
	slices.SortFunc(all, func(a, b state.Credential) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.API, b.API))
	})
	return all, nil
}

func (s *store) PutCredential(ctx context.Context, credential state.Credential, previous []byte) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	key := credentialKey{credential.Owner, credential.API}
	if stored, ok := s.credentials[key]; previous == nil || ok && bytes.Equal(stored, previous) {
		s.credentials[key] = bytes.Clone(credential.Token)
	}
	return nil
}

func (s *store) DeleteCredential(ctx context.Context, owner, api string) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	delete(s.credentials, credentialKey{owner, api})
	return nil
}
