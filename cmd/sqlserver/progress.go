package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// showProgress draws a bar of bytes on standard error, if that is a terminal.
func showProgress(doing string) (update func(done, total int64), finish func()) {
	bar := progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(doing), progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	// A terminal that cannot be drawn on is no reason to stop.
	return func(done, total int64) {
		// One more keeps the bar up until the work is committed.
		if bar.GetMax64() != total+1 {
			bar.ChangeMax64(total + 1)
		}
		_ = bar.Set64(done)
	}, func() { _ = bar.Finish() }
}
