package yarn

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// unlessZero leaves a field out, which Hadoop tells from an empty one.
func unlessZero[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func convertAll[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func sortedEntries[K cmp.Ordered, V, Entry any](m map[K]V, entry func(K, V) Entry) []Entry {
	return convertAll(slices.Sorted(maps.Keys(m)), func(key K) Entry { return entry(key, m[key]) })
}

// lowerCase is what Java's client does to tags.
func lowerCase(tags []string) []string { return convertAll(tags, strings.ToLower) }

func (id ApplicationID) proto() *yarnpb.ApplicationID {
	return &yarnpb.ApplicationID{Number: &id.Number, ClusterTimestamp: &id.ClusterTimestamp}
}

func (id AttemptID) proto() *yarnpb.AttemptID {
	return &yarnpb.AttemptID{Application: id.Application.proto(), Number: &id.Number}
}

func (id ContainerID) proto() *yarnpb.ContainerID {
	return &yarnpb.ContainerID{Attempt: id.Attempt.proto(), Number: &id.Number}
}

func (s Submission) proto() *yarnpb.Submission {
	p := &yarnpb.Submission{
		Id: s.ID.proto(), Name: unlessZero(s.Name), Type: unlessZero(s.Type), Queue: unlessZero(s.Queue),
		Tags: lowerCase(s.Tags), Master: s.Master.proto(), NodeLabel: unlessZero(s.NodeLabel),
		Resource:  &yarnpb.Resource{MemoryMb: &s.Resource.MemoryMB, Vcores: &s.Resource.VCores},
		Unmanaged: unlessZero(s.Unmanaged), MaxAttempts: unlessZero(s.MaxAttempts),
		KeepContainers: unlessZero(s.KeepContainers), CancelTokens: new(!s.KeepTokens),
		FailuresValidityMs: unlessZero(s.FailuresValidity.Milliseconds()),
	}
	if s.Priority != 0 { // without one, the queue's default applies
		p.Priority = &yarnpb.Priority{Value: &s.Priority}
	}
	if s.Lifetime > 0 {
		seconds := int64((s.Lifetime + time.Second - 1) / time.Second)
		p.Timeouts = []*yarnpb.TimeoutEntry{{Type: yarnpb.TimeoutType_TIMEOUT_LIFETIME.Enum(), Seconds: &seconds}}
	}
	if logs := s.LogAggregation; logs != nil {
		p.LogAggregation = &yarnpb.LogAggregation{
			Include: unlessZero(logs.Include), Exclude: unlessZero(logs.Exclude),
			RolledInclude: unlessZero(logs.RolledInclude), RolledExclude: unlessZero(logs.RolledExclude),
		}
	}
	return p
}

func (l LaunchContext) proto() *yarnpb.LaunchContext {
	return &yarnpb.LaunchContext{
		Commands: l.Commands,
		Tokens:   l.Tokens,
		Environment: sortedEntries(l.Environment, func(name, value string) *yarnpb.StringEntry {
			return &yarnpb.StringEntry{Key: &name, Value: &value}
		}),
		Resources: sortedEntries(l.Resources, func(name string, r LocalResource) *yarnpb.LocalResourceEntry {
			return &yarnpb.LocalResourceEntry{Key: &name, Value: r.proto()}
		}),
		ServiceData: sortedEntries(l.ServiceData, func(service string, data []byte) *yarnpb.BytesEntry {
			return &yarnpb.BytesEntry{Key: &service, Value: data}
		}),
		Acls: sortedEntries(l.ACLs, func(access Access, acl string) *yarnpb.ACLEntry {
			return &yarnpb.ACLEntry{Access: yarnpb.Value[yarnpb.Access](access), Acl: &acl}
		}),
	}
}

func (r LocalResource) proto() *yarnpb.LocalResource {
	return &yarnpb.LocalResource{
		Url: &yarnpb.URL{
			Scheme: unlessZero(r.URL.Scheme), UserInfo: unlessZero(r.URL.UserInfo), Host: unlessZero(r.URL.Host),
			Port: new(int32(cmp.Or(r.URL.Port, -1))), Path: &r.URL.Path,
		},
		Size: &r.Size, Timestamp: &r.Timestamp, Pattern: unlessZero(r.Pattern),
		Type: yarnpb.Value[yarnpb.ResourceType](r.Type), Visibility: yarnpb.Value[yarnpb.Visibility](r.Visibility),
	}
}
