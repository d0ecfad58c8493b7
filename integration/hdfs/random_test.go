//go:build hadoop

package hdfs

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

var firstSeed = flag.Uint64("seed", 1, "the seed of the first round of random calls")

const (
	rounds        = 40
	callsPerRound = 250
)

// TestRandomCalls compares results, exception classes and messages.
func TestRandomCalls(t *testing.T) {
	emulated, hadoop := clusters.Emulator(t, emulator.Config{}), clusters.Real(t)
	calls, successes := 0, 0
	for seed := *firstSeed; seed < *firstSeed+rounds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			root := newRoot()
			ours, theirs := newSession(t, emulated.Conf, root), newSession(t, hadoop.Conf, root)
			var history []string
			for _, call := range randomCalls(seed) {
				want := theirs.do(call)
				history = append(history, call+arrow+want)
				if got := ours.do(call); got != want {
					require.Equal(t, want, got, strings.Join(history, "\n"))
				}
				if calls++; !strings.Contains(want, "Exception") && want != "false" && want != "none" {
					successes++
				}
			}
		})
	}
	t.Logf("%d calls, of which %d succeeded", calls, successes)
	assert.Greater(t, successes, calls/3, "calls that fail change nothing, and so test little")
}

// randomCalls draws from templates, in which {a|b} is a choice. %d is a path that is as a rule a folder's, %f one that
// is as a rule a file's, %p either, %u a user and %e an ACL entry.
func randomCalls(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	templates := commonCalls()
	calls := []string{
		"super setPermission / 777", "ann mkdirs /a/a 777", "bob mkdirs /b 1777",
		"ann write /a/f 900", "ann write /a/g 30", "bob write /b/f 512", "super write /f 7", "daemon write /g 2000",
	}
	if seed%4 == 0 {
		templates = append(templates, snapshotCalls()...)
		calls = append(calls, "super allowSnapshot /", "super createSnapshot / s")
	} else {
		templates = append(templates, quotaCalls()...)
	}
	for len(calls) < callsPerRound {
		calls = append(calls, expand(random, "{super|%u} "+templates[random.IntN(len(templates))]))
	}
	return calls
}

// commonCalls leaves out what Hadoop finishes in the background: recovering a block, and truncating inside one.
func commonCalls() []string {
	return []string{
		"mkdirs %d {777|777|755|1777|750|500} {|strict}", "mkdirs %d 777",
		"write %f {0|1|511|700|5000} {|overwrite}", "write %f 100 overwrite", "append %f {1|412|3000}", "read %f",
		"create %f {666|644|400} {|overwrite} {|strict} {||||tiny}", "complete %f", "recoverLease %f", "isFileClosed %f",
		"delete %p {||recursive}", "rename %p %p", "rename2 {%f|%f|%p} {%f|%f|%p} {|overwrite|overwrite} {||trash}",
		"concat %f %f {||%f}", "concat /a/f /a/g", "truncate %f {0|0|-1|999999}",
		"stat %p", "list {%d|%p|/} {||a}", "blocks %f {0|0|600} {0|1|9999}", "checkAccess %p {1|2|4|6|7}",
		"setPermission %p {777|777|1777|755|770|711|666|600|0}", "setOwner %p %u {-|daemon|staff}", "setOwner %p - {daemon|staff}",
		"setTimes %p {-1|5000} {-1|7000}", "setReplication %f {1|1|2|3|0|600}",
		"setXAttr %p {user|user|user|trusted|system}.{x|y} {v|w|-} {1|2|3|3}", "removeXAttr %p {user|trusted}.{x|y}", "xattrs %p {||user.x}",
		"modifyAclEntries %p %e {|%e}", "{removeAclEntries|removeAclEntries|setAcl} %p %e", "setAcl %p u::7 g::5 o::{0|7} {|%e} {|%e}",
		"{removeAcl|removeDefaultAcl} %p", "acl %p",
	}
}

func quotaCalls() []string {
	return []string{"summary {%p|/}", "setQuota %d {-1|1|3|8} {-1|-1|1000|1500000|5000000}"}
}

func snapshotCalls() []string {
	return []string{
		"createSnapshot / {s|t}", "deleteSnapshot {/|%d} {s|t}", "renameSnapshot / {s|t} {s|t}", "snapshots /",
		"{stat|xattrs|acl} /.snapshot/{s|t}%p", "read /.snapshot/{s|t}%f", "{mkdirs|delete} /.snapshot/s%p",
	}
}

func expand(random *rand.Rand, template string) string {
	// daemon is a user and a group on every Unix, and the clusters share a machine.
	placeholders := strings.NewReplacer(
		"%d", "{/a|/a|/a|/b|/b|/a/a|/a/a|/b/c/d|%f}", "%f", "{|/a|/a|/b|/a/a|%d}/{f|f|f|f|g|g|g|a}", "%p", "{%d|%f}",
		"%u", "{ann|ann|bob|daemon}", "%e", "{||d:}{u:ann|u:bob|g:daemon|g:|m:|u:|o:}:{0|4|5|7}")
	for strings.ContainsAny(template, "{%") {
		before, rest, found := strings.Cut(template, "{")
		if !found {
			template = placeholders.Replace(template)
			continue
		}
		choices, after, _ := strings.Cut(rest, "}")
		options := strings.Split(choices, "|")
		template = before + options[random.IntN(len(options))] + after
	}
	return template
}
