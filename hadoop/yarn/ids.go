// Package yarn has YARN's data (ids, submissions, reports) and a client of the ResourceManager.
package yarn

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// ApplicationID names an application, as in application_1700000000000_0001.
type ApplicationID struct {
	ClusterTimestamp int64 // when the ResourceManager started, in milliseconds since 1970
	Number           int32
}

// AttemptID names one try at running an application's master, as in appattempt_1700000000000_0001_000001.
type AttemptID struct {
	Application ApplicationID
	Number      int32
}

// ContainerID names a container, as in container_1700000000000_0001_01_000001.
type ContainerID struct {
	Attempt AttemptID
	Number  int64 // the bits above the lowest 40 count the ResourceManager's restarts
}

const epochShift = 40

// ParseApplicationID reads what [ApplicationID.String] writes.
func ParseApplicationID(s string) (ApplicationID, error) {
	rest, err := cutIDPrefix(s, "application", "ApplicationId")
	if err != nil {
		return ApplicationID{}, err
	}
	n, err := idNumbers(s, rest, "ApplicationId", 64, 32)
	if err != nil {
		return ApplicationID{}, err
	}
	return ApplicationID{n[0], int32(n[1])}, nil
}

// ParseAttemptID reads what [AttemptID.String] writes.
func ParseAttemptID(s string) (AttemptID, error) {
	rest, err := cutIDPrefix(s, "appattempt", "AppAttemptId")
	if err != nil {
		return AttemptID{}, err
	}
	n, err := idNumbers(s, rest, "AppAttemptId", 64, 32, 32)
	if err != nil {
		return AttemptID{}, err
	}
	return AttemptID{ApplicationID{n[0], int32(n[1])}, int32(n[2])}, nil
}

// ParseContainerID reads what [ContainerID.String] writes.
func ParseContainerID(s string) (ContainerID, error) {
	rest, err := cutIDPrefix(s, "container", "ContainerId")
	if err != nil {
		return ContainerID{}, err
	}
	rest, hasEpoch := strings.CutPrefix(rest, "e")
	if !hasEpoch {
		rest = "0_" + rest
	}
	n, err := idNumbers(s, rest, "ContainerId", 64-epochShift, 64, 32, 32, epochShift+1)
	if err != nil {
		return ContainerID{}, err
	}
	return ContainerID{AttemptID{ApplicationID{n[1], int32(n[2])}, int32(n[3])}, n[0]<<epochShift | n[4]}, nil
}

func cutIDPrefix(s, prefix, kind string) (string, error) {
	rest, ok := strings.CutPrefix(s, prefix+"_")
	if !ok {
		return "", exception.IllegalArgument.Errorf("Invalid %s prefix: %s. The valid %s should start with prefix %s", kind, s, kind, prefix)
	}
	return rest, nil
}

// idNumbers reads one number of each bit size from rest, the part of id after its prefix.
func idNumbers(id, rest, kind string, bits ...int) ([]int64, error) {
	invalid := func() error { return exception.IllegalArgument.Errorf("Invalid %s: %s", kind, id) }
	parts := strings.SplitN(rest, "_", len(bits))
	if len(parts) != len(bits) {
		return nil, invalid()
	}
	numbers := make([]int64, len(bits))
	for i, part := range parts {
		var err error
		if numbers[i], err = strconv.ParseInt(part, 10, bits[i]); err != nil {
			return nil, invalid()
		}
	}
	return numbers, nil
}

// String is the id as Hadoop prints it.
func (id ApplicationID) String() string {
	return fmt.Sprintf("application_%d_%04d", id.ClusterTimestamp, id.Number)
}

// String is the id as Hadoop prints it.
func (id AttemptID) String() string {
	return fmt.Sprintf("appattempt_%d_%04d_%06d", id.Application.ClusterTimestamp, id.Application.Number, id.Number)
}

// String is the id as Hadoop prints it.
func (id ContainerID) String() string {
	epoch := ""
	if e := id.Number >> epochShift; e != 0 {
		epoch = fmt.Sprintf("e%02d_", e)
	}
	app := id.Attempt.Application
	return fmt.Sprintf("container_%s%d_%04d_%02d_%06d", epoch, app.ClusterTimestamp, app.Number, id.Attempt.Number, id.Number&(1<<epochShift-1))
}

// Compare orders applications from the oldest id to the newest.
func (id ApplicationID) Compare(other ApplicationID) int {
	return cmp.Or(cmp.Compare(id.ClusterTimestamp, other.ClusterTimestamp), cmp.Compare(id.Number, other.Number))
}

// MarshalText writes the id as Hadoop prints it.
func (id ApplicationID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// MarshalText writes the id as Hadoop prints it.
func (id AttemptID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// MarshalText writes the id as Hadoop prints it.
func (id ContainerID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is [ParseApplicationID].
func (id *ApplicationID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseApplicationID(string(text))
	return err
}

// UnmarshalText is [ParseAttemptID].
func (id *AttemptID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseAttemptID(string(text))
	return err
}

// UnmarshalText is [ParseContainerID].
func (id *ContainerID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseContainerID(string(text))
	return err
}
