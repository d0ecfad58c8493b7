//go:build full

// Package page drives the emulator's web page in Chromium.
package page

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter"
)

var screenshot = flag.String("screenshot", "", "write the picture for the README to this file")

const hostile = "<script>alert(1)</script>"

type browser struct {
	ctx context.Context
	t   *testing.T
}

func newBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	require.NoError(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-gpu", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stopClock := context.WithTimeout(context.Background(), 4*time.Minute)
	ctx, stopChromium := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopChromium(); stopClock() })
	return browser{ctx, t}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	require.NoError(b.t, err)
	return value
}

func (b browser) text(selector string) string {
	b.t.Helper()
	b.do(chromedp.WaitVisible(chromedp.CSS(selector)))
	return b.eval(`document.querySelector("` + selector + `").textContent`)
}

func (b browser) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

// runJob returns when the job has ended, however it did.
func runJob(t *testing.T, c *emulator.Cluster, name string, options ...submitter.Option) {
	client, err := submitter.New(c.Conf(), options...)
	require.NoError(t, err)
	defer client.Close()
	_, _ = client.Run(t.Context(), &mapreduce.Job{Name: name, Input: []string{"/in"}, Output: "/out", Code: mapreduce.Streaming{Mapper: "cat"}})
}

func TestPage(t *testing.T) {
	c, b := emulator.StartT(t, emulator.Config{}), newBrowser(t)
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: "/in/<img src=x onerror=alert(2)>?#"}, []byte(hostile), fs.CreateOptions{}))

	b.do(chromedp.EmulateViewport(1100, 880), chromedp.Navigate(c.URL()))
	runJob(t, c, hostile)
	assert.Equal(t, "SUCCEEDED", b.text(".SUCCEEDED"), "it appears with no reload")
	assert.Contains(t, b.text("#applications"), hostile)

	b.do(chromedp.KeyEvent(kb.Tab+kb.Tab+kb.Tab+kb.Tab), chromedp.KeyEvent(kb.Enter)) // past the skip link and the menu
	assert.Contains(t, b.text("#story h1"), hostile)
	assert.Contains(t, b.text("main > details"), "Map input records")
	assert.Equal(t, c.URL()+"/assets/page.js", b.eval(`[...document.scripts].map(s => s.src).join()`))
	assert.Empty(t, b.eval(`performance.getEntriesByType("resource").map(r => r.name).filter(n => !n.startsWith(location.origin)).join()`))

	b.do(chromedp.Navigate(c.URL()+"/files/in"), chromedp.Click(chromedp.CSS("td a")))
	assert.Equal(t, hostile, b.text("main > pre"))
	assert.Equal(t, "0", b.eval(`String(document.images.length)`))

	rm, err := yarn.NewClient(c.Conf())
	require.NoError(t, err)
	defer rm.Close()
	id, _, err := rm.NewApplication(t.Context())
	require.NoError(t, err)
	_, err = rm.Submit(t.Context(), yarn.Submission{ID: id, Unmanaged: true})
	require.NoError(t, err)
	b.do(chromedp.Navigate(c.URL() + "/cluster/app/" + id.String()))
	assert.Equal(t, "ACCEPTED", b.text(".state"))
	require.NoError(t, rm.Kill(t.Context(), id, ""))
	assert.Contains(t, b.text(".failing"), "was killed by user")

	require.NoError(t, files.Delete(t.Context(), fs.Path{Path: "/out"}, true))
	runJob(t, c, "nightly report", submitter.MimicWindowsClient())
	b.do(chromedp.Navigate(c.URL() + "/cluster/app/" + c.Submissions()[2].ID.String()))
	assert.Contains(t, b.text(".finding"), "windows-syntax")
	assert.Contains(t, b.text(".failing"), "attempt failed")

	const background = `getComputedStyle(document.body).backgroundColor`
	b.prefer("dark")
	assert.Equal(t, "rgb(22, 24, 29)", b.eval(background))
	b.prefer("light")
	assert.Equal(t, "rgb(255, 255, 255)", b.eval(background))
	if *screenshot != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(*screenshot, picture, 0o644))
	}
}
