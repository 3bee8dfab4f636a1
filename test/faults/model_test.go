package faults

import (
	"fmt"
	"time"

	"github.com/anishathalye/porcupine"
)

// Every write but create changes a pair of things at once: two policies on a table, or a privilege on two tables.
const pairs = 2

type verb string

const (
	attach verb = "attach"
	detach verb = "detach"
	grant  verb = "grant"
	revoke verb = "revoke"
	create verb = "create" // a policy with a new name, so it cannot be repeated unnoticed
	read   verb = "read"   // the admin reads the whole state
	fetch  verb = "fetch"  // ann asks for the tables as entities, and gets null for those not granted
)

func (v verb) writes() bool { return v != read && v != fetch }

// A call is what a client asked for.
type call struct {
	verb verb
	pair int
	id   string // goes into the change record, as the reason
}

// A state is all that the model knows of a metalake, and all that a read returns.
type state struct {
	revision          int64
	attached, granted [pairs][2]bool
}

func (s state) torn() bool {
	for pair := range pairs {
		if s.attached[pair][0] != s.attached[pair][1] || s.granted[pair][0] != s.granted[pair][1] {
			return true
		}
	}
	return false
}

// after applies a write. One that changes nothing makes no revision.
func (s state) after(write call) state {
	next := s
	switch on := write.verb == attach || write.verb == grant; write.verb {
	case attach, detach:
		next.attached[write.pair] = [2]bool{on, on}
	case grant, revoke:
		next.granted[write.pair] = [2]bool{on, on}
	}
	if next != s || write.verb == create {
		next.revision++
	}
	return next
}

// An answer to a write has only the revision, and one to a fetch only what is granted.
type answer struct {
	state
	unknown bool // the write may take effect at any later time, or never
}

// linearizable checks a history against a single copy of the metalake.
func linearizable(start state, history []porcupine.Operation) porcupine.CheckResult {
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return start },
		Step: func(current, input, output any) (bool, any) {
			before, asked, got := current.(state), input.(call), output.(answer)
			switch asked.verb {
			case read:
				return got.state == before, before
			case fetch:
				return got.granted == before.granted, before
			}
			next := before.after(asked)
			return got.unknown || got.revision == next.revision, next
		},
	}, history, time.Minute)
}

func describe(history []porcupine.Operation) string {
	var text []byte
	for _, op := range history {
		text = fmt.Appendf(text, "server %d, %v to %v: %v gave %+v\n", op.ClientId, time.Duration(op.Call), time.Duration(op.Return), op.Input, op.Output)
	}
	return string(text)
}
