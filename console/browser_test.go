package console

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/go-rod/rod/lib/utils"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

var screenshots = flag.String("screenshots", "", "a folder for a picture of each page")

// patience turns a step that never succeeds into a failure.
const patience = 30 * time.Second

// tab is a page in Chromium, driven as a person would: by what things say.
type tab struct {
	*site
	page *rod.Page
}

// openTab fails the test on any error of a script, and on anything that the content security policy blocks.
func openTab(t *testing.T, s *site) *tab {
	t.Helper()
	// The sandbox cannot start as root, or in most containers. Chromium looks up no name, so it reaches only the test's server.
	chromium := launcher.New().Bin(servertest.Program(t, "chromium")).Leakless(false).NoSandbox(true).
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1").Set("no-proxy-server").Set("disable-gpu")
	address, err := chromium.Launch()
	require.NoError(t, err)
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	browser := rod.New().Context(t.Context()).ControlURL(address).NoDefaultDevice()
	require.NoError(t, browser.Connect())
	page, err := browser.Page(proto.TargetCreateTarget{})
	require.NoError(t, err)
	b := &tab{s, page}
	require.NoError(t, page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 1280, Height: 720, DeviceScaleFactor: 1}))
	go page.EachEvent(func(e *proto.RuntimeExceptionThrown) {
		t.Errorf("a script failed: %s", e.ExceptionDetails.Exception.Description)
	}, func(e *proto.LogEntryAdded) {
		if e.Entry.Source == proto.LogLogEntrySourceSecurity {
			t.Error(e.Entry.Text)
		}
	})()
	require.NoError(t, page.Navigate(s.url))
	return b
}

// find waits for an element that shows, is enabled and holds a text, in the open dialog if there is one.
func (b *tab) find(selector, text string) *rod.Element {
	b.t.Helper()
	element, err := b.page.Timeout(patience).Sleeper(poll).ElementByJS(rod.Eval(`(selector, text) => {
		const all = [...(document.querySelector('dialog') ?? document).querySelectorAll(selector)].filter((e) => e.checkVisibility() && !e.disabled);
		const said = (e) => (e.ariaLabel && e.matches('button') ? e.ariaLabel : e.innerText).replace(/\s+/g, ' ').trim();
		return all.find((e) => said(e) === text) ?? all.find((e) => said(e).includes(text)) ?? null;
	}`, selector, text))
	if err != nil {
		b.picture("failure")
		b.t.Fatalf("no %s says %q: %v; the page says:\n%s", selector, text, err, b.eval(`() => document.body.innerText`))
	}
	return element
}

func poll() utils.Sleeper {
	return utils.BackoffSleeper(10*time.Millisecond, 100*time.Millisecond, nil)
}

func (b *tab) eval(script string, args ...any) string {
	b.t.Helper()
	result, err := b.page.Timeout(patience).Eval(script, args...)
	require.NoError(b.t, err)
	return result.Value.Str()
}

func (b *tab) click(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		require.NoError(b.t, b.find("button, a", text).Click(proto.InputMouseButtonLeft, 1), text)
	}
}

// confirm presses a dialog's button, and waits for the dialog to go.
func (b *tab) confirm(text string) {
	b.t.Helper()
	b.click(text)
	if err := b.page.Timeout(patience).Wait(rod.Eval(`() => !document.querySelector('dialog')`)); err != nil {
		b.t.Fatalf("the dialog stays: %s", b.eval(`() => document.querySelector('dialog').innerText`))
	}
}

func (b *tab) press(key input.Key) {
	b.t.Helper()
	require.NoError(b.t, b.page.KeyActions().Press(input.ControlLeft).Type(key).Do())
}

func (b *tab) replaceText(in *rod.Element, text string) {
	b.t.Helper()
	require.NoError(b.t, in.Click(proto.InputMouseButtonLeft, 1))
	b.press(input.KeyA)
	require.NoError(b.t, b.page.InsertText(text))
}

func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.replaceText(b.find("input[name="+name+"]", ""), text)
}

func (b *tab) run(sql string) {
	b.t.Helper()
	b.replaceText(b.find(".CodeMirror", ""), sql)
	b.find(".CodeMirror", strings.Join(strings.Fields(strings.Split(sql, "\n")[0]), " "))
	b.press(input.Enter)
}

func (b *tab) logIn(user, password string) {
	b.t.Helper()
	b.fill("user", user)
	b.fill("password", password)
	b.click("Log in")
}

func (b *tab) picture(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	require.NoError(b.t, b.page.WaitDOMStable(300*time.Millisecond, 0))
	image, err := b.page.Screenshot(false, nil)
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), image, 0o600))
}

// csv presses the button, and returns what the browser saves.
func (b *tab) csv() string {
	b.t.Helper()
	dir := b.t.TempDir()
	saved := b.page.Browser().Timeout(patience).WaitDownload(dir)
	b.click("CSV")
	text, err := os.ReadFile(filepath.Join(dir, saved().GUID))
	require.NoError(b.t, err)
	return string(text)
}
