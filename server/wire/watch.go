package wire

import (
	"bufio"
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

const (
	// watchAfter is about how long a command runs before its client is watched. Shorter ones cost no goroutine.
	watchAfter = 250 * time.Millisecond
	// writeStep is how much a client must take within one write timeout.
	writeStep = 4 * bufferSize
)

// Timeouts bound the waits for a client. Zero leaves the socket's deadlines alone.
type Timeouts struct {
	// Idle is for a command, Read for each packet of an upload, and Write for each step of an answer.
	Idle, Read, Write time.Duration
}

// deadline is one of a socket's two.
type deadline time.Time

// extend moves the deadline at most once a second, as that costs more than a look at the clock.
func (d *deadline) extend(patience time.Duration, socket net.Conn, set func(net.Conn, time.Time) error) error {
	if patience == 0 {
		return nil
	}
	until := time.Now().Add(patience)
	if ahead := time.Time(*d).Sub(until); ahead >= 0 && ahead <= time.Second {
		return nil
	}
	*d = deadline(until.Add(time.Second))
	return set(socket, time.Time(*d))
}

// watch notices a client that hangs up while the connection's own goroutine is busy and does not read.
type watch struct {
	gone  func()
	timer *time.Timer

	mu sync.Mutex
	// pauses counts the times that reading has paused, and seen is that count at the timer's last tick.
	pauses, seen  uint64
	paused, armed bool
	// peeking is not nil once the timer's goroutine has the reader, and is closed when it lets go.
	peeking chan struct{}
}

// OnHangUp has gone called, from another goroutine, if the client leaves during a command.
func (c *Conn) OnHangUp(gone func()) { c.watch.gone = gone }

// pauseReading lets the watch have the reader.
func (c *Conn) pauseReading() {
	w := &c.watch
	if w.gone == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pauses++
	switch w.paused = true; {
	case w.armed:
	case w.timer == nil:
		w.timer = time.AfterFunc(watchAfter, c.tick)
	default:
		w.timer.Reset(watchAfter)
	}
	w.armed = true
}

// resumeReading takes the reader back.
func (c *Conn) resumeReading() {
	w := &c.watch
	w.mu.Lock()
	peeking := w.peeking
	w.paused, w.peeking = false, nil
	w.mu.Unlock()
	if peeking != nil {
		c.readBy = deadline{}
		_ = c.socket.SetReadDeadline(time.Unix(1, 0)) // It fails only on a closed socket, which ends the peek too.
		<-peeking
		_ = c.socket.SetReadDeadline(time.Time{})
	}
}

func (c *Conn) tick() {
	w := &c.watch
	w.mu.Lock()
	if w.armed = w.seen != w.pauses; w.armed {
		w.seen = w.pauses
		w.timer.Reset(watchAfter)
	}
	if w.armed || !w.paused {
		w.mu.Unlock()
		return
	}
	w.peeking = make(chan struct{})
	defer close(w.peeking)
	err := c.socket.SetReadDeadline(time.Time{})
	w.mu.Unlock()
	// What the client sends ahead, such as COM_QUIT, stays in the buffer.
	for err == nil {
		_, err = c.reader.Peek(c.reader.Buffered() + 1)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, bufio.ErrBufferFull) {
		w.gone()
	}
}
