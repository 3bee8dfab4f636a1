package graph

import (
	"bytes"

	"github.com/99designs/gqlgen/graphql"
)

const pieceBytes = 1 << 20

// marshalResponse stands in for a line of the code that gqlgen writes; see generate/main.go.
//
// A buffer that doubles as it grows needs 150 MiB, in two runs of free memory, for a response of 51 MiB.
// So what goes beyond the first piece is gathered in others, and the buffer then grows once.
func marshalResponse(data graphql.Marshaler, into *bytes.Buffer) {
	w := &pieces{last: into}
	data.MarshalGQL(w)
	size := 0
	for _, piece := range w.further {
		size += piece.Len()
	}
	into.Grow(size)
	for _, piece := range w.further {
		into.Write(piece.Bytes())
	}
}

type pieces struct {
	last    *bytes.Buffer
	further []*bytes.Buffer
}

func (p *pieces) Write(text []byte) (int, error) { return p.roomFor(len(text)).Write(text) }

func (p *pieces) WriteString(text string) (int, error) { return p.roomFor(len(text)).WriteString(text) }

func (p *pieces) roomFor(size int) *bytes.Buffer {
	if p.last.Len()+size > pieceBytes {
		p.last = bytes.NewBuffer(make([]byte, 0, max(size, pieceBytes)))
		p.further = append(p.further, p.last)
	}
	return p.last
}
