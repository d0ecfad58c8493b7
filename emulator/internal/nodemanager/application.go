package nodemanager

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/shuffle"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/folder"
	"github.com/bobbin/bobbin/internal/token"
)

// application is what one application has on one node.
type application struct {
	node      *NodeManager
	id        yarn.ApplicationID
	user      string
	acls      map[yarn.Access]string
	logFilter *yarn.LogAggregation
	// localDir and logDir are relative to the machine's root.
	localDir, logDir string
	localizer        *localizer

	ctx      context.Context // ends when the application is forgotten
	cancel   context.CancelCauseFunc
	running  sync.WaitGroup
	finished chan struct{} // its containers have ended, and its logs are aggregated
	gone     chan struct{}

	containers    map[yarn.ContainerID]*container
	shuffleSecret token.Secret
	ended         bool
}

func (n *NodeManager) newApplication(id yarn.ApplicationID, first env.Container) *application {
	node := fmt.Sprintf("node-%d", n.index)
	app := &application{
		node: n, id: id, user: first.User, acls: first.Launch.ACLs, logFilter: first.LogAggregation,
		localDir: path.Join(node, "usercache", folderName(first.User), "appcache", id.String()),
		logDir:   path.Join(node, "userlogs", id.String()),
		finished: make(chan struct{}), gone: make(chan struct{}), containers: map[yarn.ContainerID]*container{},
	}
	app.ctx, app.cancel = context.WithCancelCause(context.Background())
	app.localizer = newLocalizer(app)
	return app
}

// folderName makes a user's name safe as a file name and as a word of a command.
func folderName(user string) string {
	return strings.Map(func(r rune) rune {
		if isPlain(r) && r != '.' && r != '/' {
			return r
		}
		return '_'
	}, user[:min(len(user), 64)])
}

// start needs the node's lock.
func (a *application) start(order env.Container, isMaster bool) error {
	switch {
	case a.containers[order.ID] != nil:
		return fmt.Errorf("Unauthorized request to start container.\n Attempt to relaunch the same container with id %s.", order.ID)
	case a.ended:
		return fmt.Errorf("Application %s has finished", a.id)
	}
	if jobToken, err := token.Parse(order.Launch.ServiceData[shuffle.ServiceName]); err == nil {
		a.shuffleSecret = jobToken.Password
	}
	c := newContainer(a, order, isMaster)
	a.containers[order.ID] = c
	a.running.Go(c.live)
	return nil
}

// end needs the node's lock.
func (a *application) end() {
	if a.ended {
		return
	}
	a.ended = true
	for _, c := range a.containers {
		c.cancel(&stopOrder{yarn.ExitKilledAfterApplication, "Container killed on application-finish event: Application Killed by ResourceManager"})
	}
	go func() {
		defer close(a.finished)
		a.running.Wait()
		a.localizer.close()
		if a.node.settings.aggregate && a.ctx.Err() == nil {
			a.aggregateLogs()
		}
		a.remove(a.localDir)
	}()
}

// remove leaves what it cannot remove to the end of the cluster.
func (a *application) remove(dir string) {
	name, err := a.node.machine.osPath(dir)
	if err == nil {
		err = folder.Discard(name)
	}
	if err != nil {
		a.node.env.Log.Warn("files not removed", "application", a.id, "error", err)
	}
}
