// Command soak runs writers, readers of the past, DDL, expiry, erasure, a stream, publishing and backups
// against a real server, and kills it again and again. It fails if a commit that was acknowledged is lost,
// if half of one shows, or if an answer about the past changes.
//
// Start with run here. Each kind of work is an activity, in activities.go.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-sql-driver/mysql"
	"golang.org/x/sync/errgroup"
)

type options struct {
	Kills     int           `default:"1000" help:"How many times to kill the server."`
	Seed      uint64        `default:"1" help:"Seed of the work and of the moments of the kills."`
	Life      time.Duration `default:"1s" help:"The longest that the work runs before a kill."`
	Race      bool          `help:"Build the server with the race detector, which needs a C compiler."`
	Sqlserver string        `help:"Ebb's server program; built from this module if absent."`
}

func main() {
	var o options
	kong.Parse(&o)
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	dir, err := os.MkdirTemp("", "ebb-soak-")
	if err == nil {
		_, err = run(ctx, o, dir)
	}
	if stop(); err != nil {
		log.Fatalf("%v\nThe folder and the server's log are in %s.", err, dir)
	}
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
}

// activity is one client's work, over and over.
type activity struct {
	name string
	step func(context.Context, *sql.Conn, *rand.Rand) error
	// verify, if not nil, runs after each restart, before any step. It also settles what the kill left in doubt.
	verify func(context.Context, *sql.Conn) error
	steps  atomic.Int64
}

type soak struct {
	options
	dir        string
	random     *rand.Rand
	activities []*activity
	past       past
	books      []*sequence
	// backedUp has what each of those had acknowledged when the last backup began.
	backedUp []int64
}

// deepCheckEvery is how many kills pass between checks of the whole folder, and restores of a backup.
const deepCheckEvery = 50

// run returns how many steps each activity finished.
func run(ctx context.Context, o options, dir string) (steps map[string]int64, err error) {
	s := &soak{options: o, dir: dir, random: rand.New(rand.NewPCG(o.Seed, 0))}
	if err := s.build(ctx); err != nil {
		return nil, err
	}
	s.addActivities()
	if err := s.withServer(ctx, s.folder(), setUp); err != nil {
		return nil, err
	}
	for kill := 1; kill <= s.Kills; kill++ {
		if err = s.live(ctx); err == nil && kill%deepCheckEvery == 0 && kill < s.Kills {
			log.Printf("%d kills", kill)
			err = s.checkDeeply(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("at kill %d: %w", kill, err)
		}
	}
	if err := errors.Join(s.withServer(ctx, s.folder(), s.verifyAtEnd), s.checkDeeply(ctx)); err != nil {
		return nil, err
	}
	fmt.Printf("%d kills, and nothing was lost or changed. Answers about the past asked again: %d. Finished steps:\n", s.Kills, s.past.compared.Load())
	steps = map[string]int64{}
	for _, a := range s.activities {
		steps[a.name] = a.steps.Load()
		fmt.Printf("%9d %s\n", steps[a.name], a.name)
	}
	return steps, nil
}

func (s *soak) folder() string { return filepath.Join(s.dir, "data") }

func (s *soak) moment(within time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(within)))
}

// live starts the server, verifies what it recovered, sets the activities going, and kills it.
func (s *soak) live(ctx context.Context) error {
	// Some starts are killed too, while they recover. Those kills are extra.
	if s.random.IntN(10) == 0 {
		p, err := s.start(s.folder())
		if err != nil {
			return err
		}
		time.Sleep(s.moment(200 * time.Millisecond))
		if err := p.kill(); err != nil {
			return err
		}
	}
	p, err := s.start(s.folder())
	if err != nil {
		return err
	}
	if err := p.use(ctx, s.verify); err != nil {
		return errors.Join(err, p.kill())
	}
	var killed atomic.Bool
	var clients errgroup.Group
	for _, a := range s.activities {
		random := rand.New(rand.NewPCG(s.random.Uint64(), 0))
		clients.Go(func() error {
			err := p.use(ctx, func(ctx context.Context, conn *sql.Conn) error { return a.repeat(ctx, conn, random) })
			if killed.Load() && !errors.As(err, new(*mysql.MySQLError)) && !errors.Is(err, errWrong) {
				return nil
			}
			return fmt.Errorf("%s: %w", a.name, err)
		})
	}
	time.Sleep(s.moment(s.Life))
	killed.Store(true)
	return errors.Join(p.kill(), clients.Wait(), ctx.Err())
}

func (a *activity) repeat(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
	const deadlock, definitionChanged = 1213, 1412
	for {
		err := a.step(ctx, conn, random)
		if failure, ok := errors.AsType[*mysql.MySQLError](err); ok && (failure.Number == deadlock || failure.Number == definitionChanged) {
			err = execute(ctx, conn, "ROLLBACK")
		} else if err == nil {
			a.steps.Add(1)
		}
		if err != nil {
			return err
		}
	}
}

func (s *soak) verify(ctx context.Context, conn *sql.Conn) error {
	for _, a := range s.activities {
		if a.verify != nil {
			if err := a.verify(ctx, conn); err != nil {
				return fmt.Errorf("%s, after a restart: %w", a.name, err)
			}
		}
	}
	return consistent(ctx, conn)
}

func (s *soak) verifyAtEnd(ctx context.Context, conn *sql.Conn) error {
	return errors.Join(s.verify(ctx, conn), s.past.compareFrom(ctx, conn, 0), caughtUp(ctx, conn))
}

// checkDeeply needs the server stopped.
func (s *soak) checkDeeply(ctx context.Context) error {
	if err := s.command(ctx, "check", "--data-dir", s.folder()); err != nil {
		return err
	}
	return s.checkBackup(ctx)
}
