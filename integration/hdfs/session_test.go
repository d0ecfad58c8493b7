package hdfs

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
)

// superuser stands for whoever started the cluster.
const superuser = "super"

// session makes calls inside one folder of a cluster, which its calls and outcomes see as the root.
type session struct {
	t     testing.TB
	site  *conf.Conf
	root  string
	users map[string]*user
	verbs map[string]verb

	varying, superuser *regexp.Regexp
}

// user is one caller's connections.
type user struct {
	*session
	name  string
	rpc   *ipc.Client
	files *fs.Client
}

// verb carries out a call. An empty result means "ok".
type verb func(*user, arguments) (string, error)

func newSession(t testing.TB, site *conf.Conf, root string) *session {
	s := &session{
		t: t, site: site, root: root, users: map[string]*user{}, verbs: verbs(),
		varying:   regexp.MustCompile(`go-hdfs-\w+|DFSClient_[\w-]+|\(inode \d+\)|BP-[\d.-]+|blk_\d+_\d+|127\.0\.0\.1:\d+|NamenodeHostName:\S+`),
		superuser: regexp.MustCompile(`(:|"|user=|^| )` + regexp.QuoteMeta(conf.User()) + `(:|",)`),
	}
	s.must("super mkdirs / 755")
	t.Cleanup(s.close)
	return s
}

func (s *session) close() {
	for dir := range strings.FieldsSeq(s.do("super snapshottables")) {
		for name := range strings.FieldsSeq(s.do("super snapshots " + dir)) {
			s.do("super deleteSnapshot " + dir + " " + name)
		}
	}
	require.Equal(s.t, "true", s.do("super delete / recursive"))
	for _, u := range s.users {
		require.NoError(s.t, errors.Join(u.rpc.Close(), u.files.Close()))
	}
}

func (s *session) user(name string) *user {
	if name == superuser {
		name = conf.User()
	}
	if s.users[name] == nil {
		files, err := fs.New(s.site, fs.WithUser(name))
		require.NoError(s.t, err)
		s.users[name] = &user{s, name, ipc.NewClient(ipc.ClientConfig{
			Addresses: []string{strings.TrimPrefix(s.site.Get("fs.defaultFS"), "hdfs://")},
			Protocol:  "org.apache.hadoop.hdfs.protocol.ClientProtocol", User: name,
		}), files}
	}
	return s.users[name]
}

// do makes a call and returns its outcome, without what differs from run to run.
func (s *session) do(line string) string {
	words := strings.Fields(line)
	for i, word := range words {
		if strings.HasPrefix(word, "/") {
			words[i] = s.root + strings.TrimSuffix(word, "/")
		}
	}
	require.Contains(s.t, s.verbs, words[1])
	outcome, err := s.verbs[words[1]](s.user(words[0]), words[2:])
	if thrown, ok := errors.AsType[*exception.Error](err); ok {
		outcome = string(thrown.Class) + ": " + thrown.Message
	} else {
		require.NoError(s.t, err, line)
	}
	outcome = strings.NewReplacer(s.root+"/", "/", s.root, "/", "\n", " ", "org.apache.hadoop.", "").Replace(outcome)
	outcome = s.superuser.ReplaceAllString(s.varying.ReplaceAllString(outcome, "…"), "${1}"+superuser+"$2")
	if outcome = strings.TrimSpace(outcome); outcome == "" {
		return "ok"
	}
	return outcome
}

func (s *session) must(line string) {
	require.Contains(s.t, []string{"ok", "true"}, s.do(line), line)
}

// call outlives the test's context, since cleaning up makes calls too.
func (u *user) call(method string, request, response proto.Message) error {
	return u.rpc.Call(context.Background(), method, request, response)
}

// client is the name under which the user holds leases. It has the folder, since leases are known cluster-wide.
func (u *user) client() *string { return new(fmt.Sprintf("%s-%s", u.name, u.root)) }

// arguments are the words after the verb. One that is missing or "-" is empty.
type arguments []string

func (a arguments) text(i int) *string {
	if i >= len(a) || a[i] == "-" {
		return new("")
	}
	return &a[i]
}

func (a arguments) optional(i int) *string {
	if *a.text(i) == "" {
		return nil
	}
	return a.text(i)
}

func (a arguments) number(i, base int) *int64 {
	n, _ := strconv.ParseInt(*a.text(i), base, 64)
	return &n
}
