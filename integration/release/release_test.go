//go:build full && linux

// Package release_test installs bobbin in each way that the manual gives, as a user without the checkout and without
// Java would, and runs the README with it.
package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/manual"
)

const (
	module  = "github.com/bobbin/bobbin"
	version = "v0.99.0"
	page    = "docs/install.md"
)

func TestInstallations(t *testing.T) {
	repository := publish(t)
	goTools := goEnvironment(t, repository)

	t.Run("archive", func(t *testing.T) {
		u := newUser(t)
		target := runtime.GOOS + "-" + runtime.GOARCH
		// Stamping a version writes to the module cache, so the script gets the private one too.
		run(t, "env", slices.Concat(goTools, []string{filepath.Join(repository, "scripts/release"), u.dir, target})...)
		name := "bobbin-" + version + "-" + target

		printed := u.sh(manual.Find(t, page, "sha256sum"))

		assert.Equal(t, name+".tar.gz: OK\nbobbin "+version+"\n", printed)
		u.dir = filepath.Join(u.dir, name)
		assert.FileExists(t, filepath.Join(u.dir, page))
		u.runReadmeJob()
	})

	t.Run("go install", func(t *testing.T) {
		u := newUser(t, "go", "git")
		u.env = append(u.env, goTools...)

		u.sh(manual.Find(t, page, "go install"))

		assert.Equal(t, "bobbin "+version+"\n", u.sh("bobbin version"))
		u.write("LICENSE", manual.Read(t, "LICENSE"))
		u.runReadmeJob()
	})

	t.Run("library", func(t *testing.T) {
		u := newUser(t, "go", "git")
		u.env = append(u.env, goTools...)
		u.sh("go mod init example.com/report")
		u.write("report_test.go", manual.Find(t, "README.md", "func Test"))
		u.sh(manual.Find(t, "README.md", "mkdir"))

		u.sh(manual.Find(t, page, "go get"))

		assert.Contains(t, u.sh("go test -v"), "--- PASS: TestErrorReport")
		assert.Equal(t, module+" "+version+"\n", u.sh("go list -m "+module))
		assert.NotContains(t, u.sh("cat go.mod"), "testcontainers")
	})
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := clusters.Command(t, name, args...)
	cmd.Dir = manual.Root(t)
	return strings.TrimSpace(clusters.Run(t, cmd).MustSucceed(t).Stdout)
}

// publish makes a repository whose one commit is the working tree, tagged as a release.
func publish(t *testing.T) string {
	dir := t.TempDir()
	run(t, "sh", "-ec", `
		export GIT_CONFIG_GLOBAL=/dev/null
		git init -q "$1"
		git --git-dir="$1/.git" --work-tree=. add -A
		cd "$1"
		git -c user.name=test -c user.email=test@example.com commit -qm release
		git tag "$2"
		git reset -q --hard`, "sh", dir, version)
	return dir
}

// goEnvironment makes the go command take bobbin from the repository, and all other modules from this machine's module
// cache, into a cache of the test's own. Neither go nor git can reach the network.
func goEnvironment(t *testing.T, repository string) []string {
	run(t, "go", "mod", "download")
	run(t, "go", "mod", "tidy", "-diff") // fetches what the libraries' own tests import, as a user's tidy will
	return []string{
		"GOENV=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0",
		"GOFLAGS=-trimpath -modcacherw", // to share compiled packages with the release, and so that the cache can be removed
		"GOCACHE=" + run(t, "go", "env", "GOCACHE"),
		"GOMODCACHE=" + t.TempDir(),
		"GOPROXY=file://" + run(t, "go", "env", "GOMODCACHE") + "/cache/download", "GONOPROXY=" + module, "GOSUMDB=off",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
}

// user has an empty home, and on PATH only the folders that the manual installs into and a few tools.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T, tools ...string) *user {
	home, bin := t.TempDir(), t.TempDir()
	for _, tool := range append(tools, "sh", "cat", "cp", "grep", "gzip", "mkdir", "sed", "sha256sum", "tar", "tr", "uniq") {
		path, err := exec.LookPath(tool)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(bin, tool)))
	}
	u := &user{t: t, dir: t.TempDir(), env: []string{"HOME=" + home, "PATH=" + home + "/.local/bin:" + home + "/go/bin:" + bin}}
	require.Empty(t, u.sh("command -v java || command -v bobbin || true"))
	return u
}

func (u *user) sh(script string) string {
	u.t.Helper()
	cmd := clusters.Command(u.t, "sh", "-ec", script)
	cmd.Dir, cmd.Env = u.dir, u.env
	return clusters.Run(u.t, cmd).MustSucceed(u.t).Stdout
}

func (u *user) write(name, text string) {
	require.NoError(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o644))
}

func (u *user) runReadmeJob() {
	assert.Regexp(u.t, "(?m)^ *4 Apache\t$", u.sh(manual.Find(u.t, "README.md", "bobbin streaming")))
}
