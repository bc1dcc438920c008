package core

import (
	"context"
	"errors"
	"fmt"
)

// Backlog is what waits for one subscription.
type Backlog struct {
	Subscription string
	Waiting      int
	// Dropped counts the events that this engine has dropped because the backlog was full.
	Dropped int
}

// Backlogs has an entry for each subscription.
func (e *Engine) Backlogs(ctx context.Context) (all []Backlog, err error) {
	for _, subscription := range e.config.Load().Catalog.Subscriptions {
		waiting, err := e.store.CountPublications(ctx, subscription.Name)
		if err != nil {
			return nil, fmt.Errorf("counting a subscription's backlog: %w", err)
		}
		all = append(all, Backlog{subscription.Name, waiting, e.publisher.Dropped(subscription.Name)})
	}
	return all, nil
}

// publish sets each subscription's posts going. A trial's events must not reach a real receiver.
func (e *Engine) publish(ctx context.Context) (err error) {
	if e.visitor {
		return nil
	}
	config := e.config.Load()
	goOn := func() bool {
		_, stopped := e.senders.state()
		return !stopped && config == e.config.Load()
	}
	for _, subscription := range config.Catalog.Subscriptions {
		err = errors.Join(err, e.publisher.Trim(ctx, subscription))
		e.apart(ctx, func(ctx context.Context) {
			if err := e.publisher.Post(ctx, subscription, config.Requests.ToSubscribers(), goOn); err != nil {
				e.log.WarnContext(ctx, "a subscription's events are left for the next sweep", "subscription", subscription.Name, "error", err)
			}
		})
	}
	return err
}
