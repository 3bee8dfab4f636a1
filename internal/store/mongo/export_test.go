package mongo

import "time"

// SetAbandonedAfter spares a test the full wait.
func (s *Store) SetAbandonedAfter(idle time.Duration) { s.abandonedAfter = idle }

// AgePins makes every remembered cluster time as old as one may get.
func (s *Store) AgePins() {
	for name, known := range s.pins.All() {
		known.taken = known.taken.Add(-maxPinAge)
		s.pins.Set(name, known)
	}
}

// QueuedNames counts the names that the writers' queue has an entry for.
func (s *Store) QueuedNames() int {
	s.writers.mu.Lock()
	defer s.writers.mu.Unlock()
	return len(s.writers.lines)
}
