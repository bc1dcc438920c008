package memory

import "context"

func (s *store) Posted(ctx context.Context, key string) (string, error) {
	if err := s.lock(ctx); err != nil {
		return "", err
	}
	defer s.mu.Unlock()
	return s.notes[key].value, nil
}

func (s *store) SetPosted(ctx context.Context, key, note string) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	s.notes[key] = dated[string]{note, s.now()}
	return nil
}
