package mongotest

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"regexp"
	"sync"
)

const maxHandshakeBytes = 1 << 16

// Every connection opens with a handshake that tells who made it: a mongod with test
// commands enabled gives its port, and a client lists the compressors of its URI.
var (
	memberHandshake   = regexp.MustCompile(`(?s)hostInfo\x00.{4}[^\x00]*:(\d+)\x00`)
	minorityHandshake = regexp.MustCompile(minorityCompressor)
)

const minorityCompressor = "snappy"

// A network is a TCP proxy in front of each member, which can split them in two.
type network struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	isolated string // the port of the member that is cut off, if any
	links    map[*link]bool
}

// A link is one connection to a member.
type link struct {
	from, to string // ports of members; from is empty for a client
	minority bool   // a client that stays with the member that is cut off
	hangUp   context.CancelFunc
}

func (l *link) crosses(isolated string) bool {
	return isolated != "" && (l.from == isolated || l.minority) != (l.to == isolated)
}

func newNetwork() *network {
	ctx, cancel := context.WithCancel(context.Background())
	return &network{ctx: ctx, cancel: cancel, links: map[*link]bool{}}
}

func (n *network) close() {
	n.cancel()
	n.running.Wait()
}

// front starts a proxy for a member, and returns its address.
func (n *network) front(member string) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(n.ctx, func() { _ = listener.Close() })
	n.running.Go(func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			n.running.Go(func() { n.carry(caller, member) })
		}
	})
	return listener.Addr().String(), nil
}

// carry reports no error: the two ends learn of one when it hangs up.
func (n *network) carry(caller net.Conn, member string) {
	ctx, hangUp := context.WithCancel(n.ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = caller.Close() })

	handshake, err := readMessage(caller)
	if err != nil {
		return
	}
	l := &link{to: portOf(member), hangUp: hangUp}
	if match := memberHandshake.FindSubmatch(handshake); match != nil {
		l.from = string(match[1])
	} else {
		l.minority = minorityHandshake.Match(handshake)
	}
	if !n.admit(l) {
		return
	}
	defer n.forget(l)

	callee, err := net.Dial("tcp", member)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = callee.Close() })
	n.running.Go(func() {
		defer hangUp()
		_, _ = io.Copy(caller, callee)
	})
	if _, err := callee.Write(handshake); err == nil {
		_, _ = io.Copy(callee, caller)
	}
}

func (n *network) admit(l *link) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if l.crosses(n.isolated) {
		return false
	}
	n.links[l] = true
	return true
}

func (n *network) forget(l *link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.links, l)
}

// isolate cuts off the member with this port, or none if it is empty.
func (n *network) isolate(port string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.isolated = port
	for l := range n.links {
		if l.crosses(port) {
			l.hangUp()
		}
	}
}

// readMessage reads one message of MongoDB's protocol, which starts with its own length.
func readMessage(from io.Reader) ([]byte, error) {
	header := make([]byte, 4)
	if _, err := io.ReadFull(from, header); err != nil {
		return nil, err
	}
	length := min(binary.LittleEndian.Uint32(header), maxHandshakeBytes)
	rest, err := io.ReadAll(io.LimitReader(from, int64(length)-int64(len(header))))
	return append(header, rest...), err
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr) // a listener gave the address
	return port
}
