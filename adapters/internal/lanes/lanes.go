// Package lanes takes events off a connection's reader and keeps each conversation's order.
// Adding never waits for work: past a bound, the event is turned away.
package lanes

import "sync"

const maxWaiting = 10_000

// Lanes run work in order within a lane, and each lane on its own. The zero value is ready.
type Lanes struct {
	mu       sync.Mutex
	queues   map[string][]func()
	waiting  int
	draining bool
	running  sync.WaitGroup
}

// Add reports false if the work was turned away.
func (l *Lanes) Add(lane string, work func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.draining || l.waiting >= maxWaiting {
		return false
	}
	if l.queues == nil {
		l.queues = map[string][]func(){}
	}
	queue, busy := l.queues[lane]
	l.queues[lane] = append(queue, work)
	l.waiting++
	if !busy {
		l.running.Go(func() {
			for work := l.next(lane); work != nil; work = l.next(lane) {
				work()
			}
		})
	}
	return true
}

func (l *Lanes) next(lane string) func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.queues[lane]
	if len(queue) == 0 {
		delete(l.queues, lane)
		return nil
	}
	l.queues[lane] = queue[1:]
	l.waiting--
	return queue[0]
}

// Drain takes no more work, and waits for what there is.
func (l *Lanes) Drain() {
	l.mu.Lock()
	l.draining = true
	l.mu.Unlock()
	l.running.Wait()
}
