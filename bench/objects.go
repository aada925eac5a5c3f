package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ebbdb/ebb/objects/objectstest"
)

// objectStore compares a server whose files are in SeaweedFS, on loopback, with one on the local disk.
func (b *bench) objectStore() error {
	const local = "local disk"
	if err := b.needEvents(); err != nil {
		return err
	}
	weed, err := b.startSeaweed()
	if err != nil {
		return err
	}
	defer weed.Kill()
	s, flags := &system{name: ebb, dir: filepath.Join(b.dir, "tiered")}, []string{"--object-store", "s3://" + objectstest.Bucket + "/bench"}
	restart := func(more ...string) error {
		s.stop()
		return b.startEbb(s, fmt.Sprint(memory, "GiB"), append(more, flags...)...)
	}
	if err := b.startEbb(s, fmt.Sprint(memory, "GiB"), flags...); err != nil {
		return err
	}
	defer s.stop()
	const table = "compared"
	loads := figures{}
	for name, where := range map[string]*system{ebb: s, local: b.ebb} {
		took, err := b.fillEvents([]*system{where}, table, b.Rows)
		if loads[name] = took[ebb]; err != nil {
			return err
		}
	}
	b.report.add("on S3: load", seconds, loads, goal{against: local})
	// With no cache, a file leaves the local disk as soon as it is uploaded.
	if err := errors.Join(restart("--object-cache", "0"), awaitEmpty(b.ctx, filepath.Join(s.dir, "data"))); err != nil {
		return err
	}
	cold, warm, near := map[string]outcome{}, map[string]outcome{}, map[string]outcome{}
	for _, query := range dashboards {
		if query.joins() {
			continue
		}
		s.stop()
		if err := errors.Join(os.RemoveAll(filepath.Join(s.dir, "cache")), restart()); err != nil {
			return err
		}
		var first outcome
		first.seconds, err = timed(func() (err error) {
			first.answer, err = s.query(b.ctx, query.on(table))
			return err
		})
		if cold[query.name] = first; err != nil {
			return err
		}
	}
	for _, query := range dashboards {
		for _, side := range []struct {
			where *system
			into  map[string]outcome
		}{{s, warm}, {b.ebb, near}} {
			if !query.joins() && err == nil {
				side.into[query.name], err = b.ask(side.where, query.on(table))
			}
		}
	}
	b.reportAgainst("on S3: dashboards without joins, warm", warm, near, within(local, 1.2))
	b.reportAgainst("on S3: the same, first run after a start with an empty cache", cold, near, goal{against: local})
	return errors.Join(err, sameAnswers(cold, near), sameAnswers(warm, near))
}

func (b *bench) startSeaweed() (*objectstest.Server, error) {
	dir := filepath.Join(b.dir, "seaweedfs")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	weed, err := objectstest.New(dir)
	if err != nil {
		return nil, err
	}
	for _, variable := range weed.Environment() {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err = errors.Join(err, weed.Run(b.ctx)); err != nil {
		weed.Kill()
	}
	return weed, err
}

func awaitEmpty(ctx context.Context, dir string) error {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if entries, err := os.ReadDir(dir); err != nil || len(entries) == 0 {
			return err
		}
	}
	return ctx.Err()
}
