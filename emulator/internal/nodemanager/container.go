package nodemanager

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/internal/token"
)

const tokensName = "container_tokens"

// container goes through localization, launch and exit in one goroutine.
type container struct {
	env.Container
	app      *application
	node     *NodeManager
	isMaster bool
	ctx      context.Context // its cause is a *stopOrder
	cancel   context.CancelCauseFunc
	signals  chan string

	workDir, logDir string // on this machine; only for the container's own goroutine

	launched, ended bool
	exitStatus      int
	diagnostics     strings.Builder
}

// stopOrder is why a container is being ended.
type stopOrder struct {
	exitStatus  int
	diagnostics string
}

func (s *stopOrder) Error() string { return s.diagnostics }

func newContainer(app *application, order env.Container, isMaster bool) *container {
	c := &container{Container: order, app: app, node: app.node, isMaster: isMaster, exitStatus: yarn.ExitInvalid, signals: make(chan string, 1)}
	c.ctx, c.cancel = context.WithCancelCause(app.ctx)
	return c
}

func (c *container) relativeWorkDir() string { return path.Join(c.app.localDir, c.ID.String()) }
func (c *container) relativeLogDir() string  { return path.Join(c.app.logDir, c.ID.String()) }

func (c *container) live() {
	if !c.isMaster {
		c.node.rm.ContainerStarted(c.ID)
	}
	exitStatus := c.conclude(c.run())
	c.node.mu.Lock()
	c.ended, c.exitStatus = true, exitStatus
	c.Launch = yarn.LaunchContext{} // the record outlives the container
	diagnostics, closed := c.diagnostics.String(), c.node.closed
	c.node.mu.Unlock()
	c.cancel(nil)
	if !closed {
		c.node.rm.ContainerEnded(c.ID, exitStatus, diagnostics)
	}
	c.app.remove(c.relativeWorkDir())
}

// exit is how a launched container ended.
type exit struct {
	code int
	hint string // what only the emulator can say
}

// run returns an error if the container could not be launched.
func (c *container) run() (exit, error) {
	if err := c.node.checkLaunch(c.Launch); err != nil {
		return exit{}, errors.New(exception.From(err).Java())
	}
	if err := c.makeFolders(); err != nil {
		return exit{}, err
	}
	if err := c.app.localizer.localize(c); err != nil {
		return exit{}, err
	}
	if err := context.Cause(c.ctx); err != nil {
		return exit{}, err
	}
	machine := c.node.machine
	verdict := machine.verdict(c.describe(c.Launch.Commands, c.Launch.Environment))
	verdict.HideClientFiles()
	verdict.QuickenMapReduce()
	if c.Judged != nil {
		c.Judged(c.ID, verdict)
	}
	if err := errors.Join(machine.writeSiteFiles(), c.writeLog(launch.ScriptName, verdict.Script.String())); err != nil {
		return exit{}, err
	}
	c.node.mu.Lock()
	c.launched = true
	c.offerToMemoryFaults()
	c.node.mu.Unlock()
	if verdict.Failure != nil {
		return c.failAsJudged(verdict)
	}
	if c.isMaster && verdict.Starts() {
		return c.offerToRunners(verdict)
	}
	return c.runProcess(verdict, nil)
}

func (c *container) makeFolders() (err error) {
	credentials := c.Launch.Tokens
	if len(credentials) == 0 {
		credentials = token.Credentials{}.Marshal()
	}
	if c.workDir, err = c.node.machine.osPath(c.relativeWorkDir()); err != nil {
		return err
	}
	if c.logDir, err = c.node.machine.osPath(c.relativeLogDir()); err != nil {
		return err
	}
	return errors.Join(
		os.MkdirAll(c.logDir, 0o700),
		os.MkdirAll(filepath.Join(c.workDir, "tmp"), 0o700),
		os.WriteFile(filepath.Join(c.workDir, tokensName), credentials, 0o600),
	)
}

func (c *container) writeLog(name, text string) error {
	return os.WriteFile(filepath.Join(c.logDir, name), []byte(text), 0o600)
}

// describe places a launch in this container's folder, with the variables of ContainerLaunch.sanitizeEnv.
func (c *container) describe(commands []string, environment map[string]string) launch.Container {
	n, nodePath := c.node, c.node.machine.nodePath
	described := launch.Container{
		Commands: commands, Environment: environment, Files: os.DirFS(c.workDir),
		WorkDir: nodePath(c.relativeWorkDir()), LogDir: nodePath(c.relativeLogDir()),
	}
	give := func(name, value string) {
		described.Given = append(described.Given, launch.Variable{Name: name, Value: value})
	}
	give("HADOOP_TOKEN_FILE_LOCATION", described.WorkDir+"/"+tokensName)
	give("CONTAINER_ID", c.ID.String())
	give("NM_PORT", strconv.Itoa(n.address(env.NodeRPC).Port))
	give("NM_HOST", n.address(env.NodeRPC).Host)
	give("NM_HTTP_PORT", strconv.Itoa(n.address(env.NodeWeb).Port))
	give("LOCAL_DIRS", nodePath(c.app.localDir))
	give("LOCAL_USER_DIRS", nodePath(path.Dir(path.Dir(c.app.localDir)))+"/")
	give("USER", c.User)
	give("LOGNAME", c.User)
	give("HOME", n.settings.home)
	give("LOCALIZATION_COUNTERS", "0,0,0,0,0")
	for service, data := range n.services() {
		give("NM_AUX_SERVICE_"+service, base64.StdEncoding.EncodeToString(data))
	}
	return described
}

// conclude writes the diagnostics that ContainerImpl would, and gives the exit status.
func (c *container) conclude(ended exit, err error) int {
	order, stopped := errors.AsType[*stopOrder](context.Cause(c.ctx))
	if stopped {
		c.note(order.diagnostics + "\n")
	}
	switch {
	case err != nil && !stopped:
		c.note(err.Error() + "\n")
		return yarn.ExitInvalid
	case err != nil:
		c.note("Container is killed before being launched.\n")
	case ended.code == exitTerminated || ended.code == exitKilled:
		c.note(fmt.Sprintf("Container killed on request. Exit code is %d\n", ended.code))
		c.note(fmt.Sprintf("Container exited with a non-zero exit code %d. \n", ended.code))
		if !stopped {
			c.note("Killed by external signal\n")
		}
	case ended.code != 0 && !stopped:
		c.noteFailure(ended)
	}
	if stopped {
		return order.exitStatus
	}
	return ended.code
}
