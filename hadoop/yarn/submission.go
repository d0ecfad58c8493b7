package yarn

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// Resource is an amount of memory and cores.
type Resource struct {
	MemoryMB int64 `json:"memoryMB"`
	VCores   int32 `json:"vcores"`
}

// String is the amount as Hadoop's messages print it.
func (r Resource) String() string {
	return fmt.Sprintf("<memory:%d, vCores:%d>", r.MemoryMB, r.VCores)
}

// ResourceType says what a node does with a [LocalResource] after fetching it.
type ResourceType string

// The types of a local resource.
const (
	File    ResourceType = "FILE"    // left as it is
	Archive ResourceType = "ARCHIVE" // unpacked
	Pattern ResourceType = "PATTERN" // a jar, kept, with the entries that match unpacked beside it
)

// Visibility says who may share a node's copy of a [LocalResource].
type Visibility string

// The visibilities of a local resource.
const (
	Public      Visibility = "PUBLIC"
	Private     Visibility = "PRIVATE"
	Application Visibility = "APPLICATION"
)

// URL is where a [LocalResource] is fetched from. Path is not escaped.
type URL struct {
	Scheme   string `json:"scheme"`
	UserInfo string `json:"-"`
	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitempty"` // 0 when the URL has none
	Path     string `json:"path"`
}

// Authority is the host, with the port if there is one.
func (u URL) Authority() string {
	if u.Port > 0 {
		return fmt.Sprintf("%s:%d", u.Host, u.Port)
	}
	return u.Host
}

// String is the URL as Hadoop prints a path. It leaves out the user, which can hold a password.
func (u URL) String() string {
	s := u.Path
	if u.Host != "" {
		s = "//" + u.Authority() + s
	}
	if u.Scheme != "" {
		s = u.Scheme + ":" + s
	}
	return s
}

// LocalResource is a file that a node fetches before it starts a container.
type LocalResource struct {
	URL        URL          `json:"url"`
	Size       int64        `json:"size"`
	Timestamp  int64        `json:"timestamp"` // the file's modification time in milliseconds; any other fails the launch
	Type       ResourceType `json:"type"`
	Visibility Visibility   `json:"visibility"`
	Pattern    string       `json:"pattern,omitempty"`
}

// Access is a right on an application.
type Access string

// The rights on an application.
const (
	ViewApp   Access = "VIEW_APP"
	ModifyApp Access = "MODIFY_APP"
)

// LaunchContext is all that a node needs to start a container. Its secrets are left out of JSON.
type LaunchContext struct {
	Commands    []string                 `json:"commands"` // joined by spaces into one shell command
	Environment map[string]string        `json:"environment"`
	Resources   map[string]LocalResource `json:"resources"` // by their names in the container's folder
	Tokens      []byte                   `json:"-"`         // credentials, in Hadoop's token storage format
	ServiceData map[string][]byte        `json:"-"`         // by auxiliary service
	ACLs        map[Access]string        `json:"acls,omitempty"`
}

// Masked is a copy that is fit to show: it has no tokens, and no passwords in its command or environment.
func (l LaunchContext) Masked(site *conf.Conf) LaunchContext {
	l.Tokens, l.ServiceData = nil, nil
	l.Commands, l.Environment = slices.Clone(l.Commands), maps.Clone(l.Environment)
	for i, part := range l.Commands {
		l.Commands[i] = conf.MaskText(part)
	}
	for name, value := range l.Environment {
		if l.Environment[name] = conf.MaskText(value); site.IsSecret("_" + name) {
			l.Environment[name] = conf.Redacted
		}
	}
	return l
}

// LogAggregation chooses, by regular expression, which of an application's logs are kept when it ends.
type LogAggregation struct {
	Include       string `json:"include,omitempty"`
	Exclude       string `json:"exclude,omitempty"`
	RolledInclude string `json:"rolledInclude,omitempty"`
	RolledExclude string `json:"rolledExclude,omitempty"`
}

// Submission is what a client sends to start an application: Hadoop's ApplicationSubmissionContext.
type Submission struct {
	ID       ApplicationID `json:"id"`
	Name     string        `json:"name"`
	Type     string        `json:"type"`  // such as MAPREDUCE; empty means YARN
	Queue    string        `json:"queue"` // empty means the default queue
	Priority int32         `json:"priority"`
	Tags     []string      `json:"tags,omitempty"`

	Master    LaunchContext `json:"master"`
	Resource  Resource      `json:"resource"` // of the master's container
	NodeLabel string        `json:"nodeLabel,omitempty"`
	Unmanaged bool          `json:"unmanaged,omitempty"` // the client runs the master itself

	MaxAttempts      int32           `json:"maxAttempts"`                // 0 means the cluster's limit
	FailuresValidity time.Duration   `json:"failuresValidity,omitempty"` // older failed attempts do not count; 0 means all do
	KeepContainers   bool            `json:"keepContainers,omitempty"`   // containers outlive a failed attempt
	KeepTokens       bool            `json:"keepTokens,omitempty"`       // tokens are not cancelled at the end
	Lifetime         time.Duration   `json:"lifetime,omitempty"`         // the application is killed after this; 0 means never
	LogAggregation   *LogAggregation `json:"logAggregation,omitempty"`
}
