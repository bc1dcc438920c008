package discord

import "sync"

const maxWaiting = 10_000

// lanes run work in order within a lane, and each lane on its own. The zero value is ready.
type lanes struct {
	mu       sync.Mutex
	queues   map[string][]func()
	waiting  int
	draining bool
	running  sync.WaitGroup
}

// add reports false if the work was turned away.
func (l *lanes) add(lane string, work func()) bool {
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

func (l *lanes) next(lane string) func() {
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

// drain takes no more work, and waits for what there is.
func (l *lanes) drain() {
	l.mu.Lock()
	l.draining = true
	l.mu.Unlock()
	l.running.Wait()
}
