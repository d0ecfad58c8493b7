package submitter

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/token"
)

const masterKeys = "yarn.app.mapreduce.am."

// describeApplication fills in all of the submission context that does not depend on the staged files.
func (s *submission) describeApplication() error {
	if jar := s.job.Get(jarKey); jar != "" && s.job.Get("mapreduce.job.name") == "" {
		s.set("mapreduce.job.name", filepath.Base(jar))
	}
	r := s.job.Reader()
	if r.Bool("mapreduce.job.encrypted-intermediate-data", false) {
		s.set("mapreduce.am.max-attempts", "1") // a second master would not have the key
	}
	s.refuseUnsupported(r)
	s.context = yarn.Submission{
		Name:        r.String("mapreduce.job.name", "N/A"),
		Type:        "MAPREDUCE",
		Queue:       r.String("mapreduce.job.queuename", "default"),
		Tags:        r.Strings("mapreduce.job.tags"),
		NodeLabel:   r.Trimmed("mapreduce.job.node-label-expression", ""),
		MaxAttempts: int32(r.Int("mapreduce.am.max-attempts", 2)),
		KeepTokens:  !r.Bool("mapreduce.job.complete.cancel.delegation.tokens", true),
		Resource: yarn.Resource{
			MemoryMB: r.Int64(masterKeys+"resource.memory-mb", r.Int64(masterKeys+"resource.memory", r.Int64(masterKeys+"resource.mb", 1536))),
			VCores:   int32(r.Int(masterKeys+"resource.vcores", r.Int(masterKeys+"resource.cpu-vcores", 1))),
		},
		Master: yarn.LaunchContext{
			Tokens: s.credentials(r).Marshal(),
			ACLs: map[yarn.Access]string{
				yarn.ViewApp:   r.String("mapreduce.job.acl-view-job", " "),
				yarn.ModifyApp: r.String("mapreduce.job.acl-modify-job", " "),
			},
		},
	}
	priority, err := ParsePriority(r.Trimmed("mapreduce.job.priority", "DEFAULT"))
	if s.context.Priority = priority; err != nil {
		r.Reject("mapreduce.job.priority", err)
	}
	return r.Err()
}

// refuseUnsupported rejects the settings that Hadoop's client would act on, and that this one would only pass over.
func (s *submission) refuseUnsupported(r *conf.Reader) {
	keys := []string{
		"mapreduce.job.am.strict-locality", "mapreduce.job.am.node-label-expression", "mapreduce.job.reservation.id",
		"mapreduce.job.credentials.json",
	}
	for _, key := range s.job.SetKeys() {
		kind, isResource := strings.CutPrefix(key, masterKeys+"resource.")
		if isResource && !slices.Contains([]string{"mb", "memory", "memory-mb", "vcores", "cpu-vcores"}, kind) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		if r.Trimmed(key, "") != "" {
			r.Reject(key, fmt.Errorf("bobbin cannot submit with this setting: %w", errors.ErrUnsupported))
		}
	}
}

// credentials are those of the job's token file, and the secret with which reduces fetch the maps' output.
func (s *submission) credentials(r *conf.Reader) (credentials token.Credentials) {
	const fileKey, shuffleSecret = "mapreduce.job.credentials.binary", "MapReduceShuffleToken"
	if name := r.Trimmed(fileKey, ""); name != "" {
		data, readErr := os.ReadFile(strings.TrimPrefix(name, "file:"))
		parsed, parseErr := token.ParseCredentials(data)
		if err := cmp.Or(readErr, parseErr); err != nil {
			r.Reject(fileKey, err)
		}
		credentials = parsed
		s.job.Unset(fileKey) // the nodes lack the file
	}
	if credentials.Secrets[shuffleSecret] == nil {
		key := make([]byte, min(max(r.Int("mapreduce.shuffle-key-length", 64), 64), 4096)/8)
		rand.Read(key)
		credentials.AddSecret(shuffleSecret, key)
	}
	return credentials
}

func priorityNames() []string {
	return []string{"DEFAULT", "VERY_LOW", "LOW", "NORMAL", "HIGH", "VERY_HIGH"}
}

// ParsePriority reads a job's priority, which is a number or one of Hadoop's names for 0 to 5, such as HIGH.
func ParsePriority(text string) (int32, error) {
	if i := slices.Index(priorityNames(), text); i >= 0 {
		return int32(i), nil
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("a priority is a number or one of %s", strings.Join(priorityNames(), ", "))
	}
	return int32(number), nil
}

// PriorityName is the name that Hadoop prints for a priority.
func PriorityName(priority int32) string {
	if names := priorityNames(); priority >= 0 && int(priority) < len(names) {
		return names[priority]
	}
	return "UNDEFINED_PRIORITY"
}
