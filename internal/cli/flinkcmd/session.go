package flinkcmd

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/submitter/flink"
)

func sessionAction() action {
	return action{
		use: "session [OPTIONS]", short: "Start or stop a session, as yarn-session.sh does", run: (*invocation).session,
		example: "session -d -jm 1024m -tm 2048m\n  echo stop | bobbin flink session -id application_1700000000000_0001",
		options: func() []option {
			return slices.Concat([]option{
				{short: "d", long: "detached", help: "return once the session runs; otherwise wait for the line \"stop\""},
				{short: "yd", long: "yarndetached"},
				{short: "id", long: "applicationId", value: "ID", key: applicationKey, help: "attach to a running session"},
			}, sizingOptions("", ""), deployOptions())
		},
	}
}

func (i *invocation) session() error {
	if _, err := i.words(0, 0); err != nil {
		return err
	}
	started := !i.given.has("applicationId")
	find := i.cluster
	switch {
	case i.given.has("dry-run") && started:
		return i.dryRun(flink.Session, flink.Job{})
	case i.given.has("dry-run"):
		return errors.New("--dry-run shows a new session, and cannot go with -id")
	case started:
		find = i.startSession
	}
	cluster, err := find()
	if err != nil {
		return err
	}
	i.sayf("JobManager Web Interface: %s", cluster.URL)
	if err := i.report(cluster); err != nil {
		return err
	}
	if i.given.has("detached") || i.given.has("yarndetached") {
		i.logf("To stop the session: echo stop | bobbin flink session -id %s", cluster.ID)
		return nil
	}
	return i.attend(cluster, started)
}

func (i *invocation) startSession() (*flink.Cluster, error) {
	i.announce(flink.Session)
	cluster, err := i.client.StartSession(i.cmd.Context())
	if err != nil {
		return nil, err
	}
	if err := rememberSession(i.config, cluster.ID); err != nil {
		i.logf("Later commands will need -yid %s: %v", cluster.ID, err)
	}
	return cluster, nil
}

// attend waits for the session to end, or for the word to end it. An interruption ends only a session that was started here.
func (i *invocation) attend(cluster *flink.Cluster, started bool) error {
	waiting, stop := context.WithCancel(i.cmd.Context())
	defer stop()
	go func() {
		if i.readStop(i.cmd.InOrStdin()) {
			stop()
		}
	}()
	err := cluster.Wait(waiting)
	switch interrupted := i.cmd.Context().Err() != nil; {
	case interrupted && !started:
		return err
	case interrupted:
		err = i.cleanUp(cluster.Shutdown)
	case waiting.Err() != nil:
		err = cluster.Shutdown(i.cmd.Context())
	}
	if _, ended := errors.AsType[*flink.FailedError](err); err != nil && !ended {
		return err
	}
	return errors.Join(err, forgetSession(i.config, cluster.ID))
}

func (i *invocation) readStop(in io.Reader) bool {
	for lines := bufio.NewScanner(in); lines.Scan(); {
		if word := strings.TrimSpace(lines.Text()); word == "stop" || word == "quit" {
			return true
		}
		i.logf("Type stop to end the session.")
	}
	return false
}

func provideAction() action {
	return action{
		use: "provide [OPTIONS] FOLDER", short: "Copy Flink to the cluster once, and print the value for yarn.provided.lib.dirs",
		example: "provide hdfs:///flink/1.20", options: func() []option { return nil },
		run: func(i *invocation) error {
			words, err := i.words(1, 1)
			if err != nil {
				return err
			}
			dirs, err := i.client.Provide(i.cmd.Context(), words[0])
			if err != nil {
				return err
			}
			const key = "yarn.provided.lib.dirs"
			i.config.SetList(key, dirs...)
			i.sayf("%s", i.config.Get(key))
			return i.report(dirs)
		},
	}
}
