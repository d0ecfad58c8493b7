package resourcemanager

import (
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

// keyID names the one key of each secret. Keys are never rolled.
const keyID int32 = 1

func issue(secret token.Secret, kind string, identifier proto.Message) token.Token {
	data, _ := proto.Marshal(identifier) // no field is required
	return secret.Issue(kind, data)
}

// masterToken has no service: the client fills that in.
func (rm *ResourceManager) masterToken(id yarn.AttemptID) token.Token {
	return issue(rm.masterSecret, yarnwire.MasterTokenKind, &yarnpb.MasterTokenID{Attempt: yarnwire.AttemptID(id), KeyId: new(keyID)})
}

func readMasterToken(identifier []byte) (yarn.AttemptID, error) {
	var id yarnpb.MasterTokenID
	if proto.Unmarshal(identifier, &id) != nil || id.Attempt == nil {
		return yarn.AttemptID{}, exception.InvalidToken.Errorf("Can't de-serialize tokenIdentifier")
	}
	return yarnwire.ReadAttemptID(id.Attempt), nil
}

func (rm *ResourceManager) verifyMasterToken(identifier []byte) (user string, password []byte, err error) {
	id, err := readMasterToken(identifier)
	if err != nil {
		return "", nil, err
	}
	var live bool
	rm.Do(func(s *scheduler.Scheduler) { _, live = s.MasterUser(id) })
	if !live {
		return "", nil, exception.InvalidToken.Errorf("%s not found in AMRMTokenSecretManager.", id)
	}
	return id.String(), rm.masterSecret.Password(identifier), nil
}

func (rm *ResourceManager) nodeTokens(id yarn.AttemptID, user string, nodes []int) []*yarnpb.NodeToken {
	return convertAll(nodes, func(node int) *yarnpb.NodeToken {
		address := rm.env.NodeAddress(env.NodeRPC, node).String()
		identifier := &yarnpb.NodeTokenID{Attempt: yarnwire.AttemptID(id), Node: yarnwire.NodeID(address), User: &user, KeyId: new(keyID)}
		return &yarnpb.NodeToken{Node: identifier.Node, Token: forService(issue(rm.nodeSecret, yarnwire.NodeTokenKind, identifier), address)}
	})
}

func (rm *ResourceManager) encodeContainer(c scheduler.Container) *yarnpb.Container {
	address := rm.env.NodeAddress(env.NodeRPC, c.Node).String()
	identifier := &yarnpb.ContainerTokenID{
		Id: yarnwire.ContainerID(c.ID), Node: &address, User: &c.User, Resource: yarnwire.Resource(c.Size),
		Created: millis(c.Created), Expires: millis(c.Expires), KeyId: new(keyID),
		ClusterTimestamp: new(rm.env.Started.UnixMilli()), Priority: priority(c.Priority), RequestId: &c.RequestID,
		Role: yarnpb.ContainerRole_ROLE_TASK.Enum(), ExecutionType: guaranteed(), Version: new(int32(0)),
	}
	return &yarnpb.Container{
		Id: identifier.Id, Node: yarnwire.NodeID(address), NodeHttpAddress: new(rm.env.NodeAddress(env.NodeWeb, c.Node).String()),
		Resource: identifier.Resource, Priority: identifier.Priority, RequestId: &c.RequestID, ExecutionType: guaranteed(),
		Token: forService(issue(rm.containerSecret, yarnwire.ContainerTokenKind, identifier), address),
	}
}

func forService(t token.Token, service string) *rpcpb.Token {
	t.Service = service
	return t.Proto()
}
