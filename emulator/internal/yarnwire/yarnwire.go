// Package yarnwire has the conversions to and from YARN's messages that the ResourceManager and the nodes share.
package yarnwire

import (
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// The kinds of YARN's tokens. Their identifiers are yarnpb's MasterTokenID, NodeTokenID and ContainerTokenID.
const (
	MasterTokenKind    = "YARN_AM_RM_TOKEN"
	NodeTokenKind      = "NMToken"
	ContainerTokenKind = "ContainerToken"
)

// ReadApplicationID decodes an id.
func ReadApplicationID(p *yarnpb.ApplicationID) yarn.ApplicationID {
	return yarn.ApplicationID{ClusterTimestamp: p.GetClusterTimestamp(), Number: p.GetNumber()}
}

// ReadAttemptID decodes an id.
func ReadAttemptID(p *yarnpb.AttemptID) yarn.AttemptID {
	return yarn.AttemptID{Application: ReadApplicationID(p.GetApplication()), Number: p.GetNumber()}
}

// ReadContainerID decodes an id.
func ReadContainerID(p *yarnpb.ContainerID) yarn.ContainerID {
	return yarn.ContainerID{Attempt: ReadAttemptID(p.GetAttempt()), Number: p.GetNumber()}
}

// ReadResource decodes an amount.
func ReadResource(p *yarnpb.Resource) yarn.Resource {
	return yarn.Resource{MemoryMB: p.GetMemoryMb(), VCores: p.GetVcores()}
}

// ReadLaunchContext decodes a context. None of its maps is nil.
func ReadLaunchContext(p *yarnpb.LaunchContext) yarn.LaunchContext {
	launch := yarn.LaunchContext{
		Commands: p.GetCommands(), Tokens: p.GetTokens(), Resources: readLocalResources(p.GetResources()),
		Environment: map[string]string{}, ServiceData: map[string][]byte{}, ACLs: map[yarn.Access]string{},
	}
	for _, entry := range p.GetEnvironment() {
		launch.Environment[entry.GetKey()] = entry.GetValue()
	}
	for _, entry := range p.GetServiceData() {
		launch.ServiceData[entry.GetKey()] = entry.GetValue()
	}
	for _, entry := range p.GetAcls() {
		launch.ACLs[yarnpb.Word[yarn.Access](entry.Access)] = entry.GetAcl()
	}
	return launch
}

// readLocalResources decodes resources by name. A type or visibility that was left out is "".
func readLocalResources(entries []*yarnpb.LocalResourceEntry) map[string]yarn.LocalResource {
	resources := make(map[string]yarn.LocalResource, len(entries))
	for _, entry := range entries {
		var resource yarn.LocalResource
		if p := entry.Value; p != nil {
			url := p.Url
			resource = yarn.LocalResource{
				URL:  yarn.URL{Scheme: url.GetScheme(), UserInfo: url.GetUserInfo(), Host: url.GetHost(), Port: max(0, int(url.GetPort())), Path: url.GetPath()},
				Size: p.GetSize(), Timestamp: p.GetTimestamp(), Pattern: p.GetPattern(),
				Type: yarnpb.Word[yarn.ResourceType](p.Type), Visibility: yarnpb.Word[yarn.Visibility](p.Visibility),
			}
		}
		resources[entry.GetKey()] = resource
	}
	return resources
}

// ReadLogAggregation decodes the choice of logs to keep, which is nil if none was made.
func ReadLogAggregation(p *yarnpb.LogAggregation) *yarn.LogAggregation {
	if p == nil {
		return nil
	}
	return &yarn.LogAggregation{Include: p.GetInclude(), Exclude: p.GetExclude(), RolledInclude: p.GetRolledInclude(), RolledExclude: p.GetRolledExclude()}
}

// ApplicationID encodes an id.
func ApplicationID(id yarn.ApplicationID) *yarnpb.ApplicationID {
	return &yarnpb.ApplicationID{ClusterTimestamp: &id.ClusterTimestamp, Number: &id.Number}
}

// AttemptID encodes an id.
func AttemptID(id yarn.AttemptID) *yarnpb.AttemptID {
	return &yarnpb.AttemptID{Application: ApplicationID(id.Application), Number: &id.Number}
}

// ContainerID encodes an id.
func ContainerID(id yarn.ContainerID) *yarnpb.ContainerID {
	return &yarnpb.ContainerID{Attempt: AttemptID(id.Attempt), Number: &id.Number}
}

// NodeID encodes a node's host:port.
func NodeID(id string) *yarnpb.NodeID {
	host, port, _ := net.SplitHostPort(id)
	number, _ := strconv.Atoi(port)
	return &yarnpb.NodeID{Host: &host, Port: new(int32(number))}
}

// Resource encodes an amount.
func Resource(r yarn.Resource) *yarnpb.Resource {
	return &yarnpb.Resource{MemoryMb: &r.MemoryMB, Vcores: &r.VCores}
}

// ACLs encodes an application's.
func ACLs(acls map[yarn.Access]string) []*yarnpb.ACLEntry {
	var entries []*yarnpb.ACLEntry
	for _, access := range slices.Sorted(maps.Keys(acls)) {
		entries = append(entries, &yarnpb.ACLEntry{Access: yarnpb.Value[yarnpb.Access](access), Acl: new(acls[access])})
	}
	return entries
}
