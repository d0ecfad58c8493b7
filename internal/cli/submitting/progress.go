package submitting

import (
	"fmt"
	"io"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// progressWriter shares standard error between log lines and a progress bar.
type progressWriter struct {
	w io.Writer

	mu  sync.Mutex
	bar *progressbar.ProgressBar // nil while none is on the screen
}

// Write takes the bar away first. It comes back with the next progress.
func (p *progressWriter) Write(text []byte) (int, error) {
	p.clear()
	return p.w.Write(text)
}

func (p *progressWriter) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear() // a terminal that takes no output needs no clearing
		p.bar = nil
	}
}

func (p *progressWriter) show(status mapreduce.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar == nil {
		p.bar = progressbar.NewOptions(100, progressbar.OptionSetWriter(p.w), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionSetWidth(30))
	}
	done := status.MapProgress
	if status.Reduces > 0 {
		done = (status.MapProgress + status.ReduceProgress) / 2
	}
	p.bar.Describe(fmt.Sprintf("map %3.0f%% reduce %3.0f%%", 100*status.MapProgress, 100*status.ReduceProgress))
	_ = p.bar.Set(int(100 * done))
}
