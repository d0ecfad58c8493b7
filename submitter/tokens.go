package submitter

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/token"
	"github.com/bobbin/bobbin/submitter/internal/delegation"
)

// addTokens gives a job on a Kerberized cluster its delegation tokens, since containers hold no ticket (TokenCache).
func (s *submission) addTokens(ctx context.Context) error {
	if !s.identity.Kerberized() || s.dryRun {
		return nil
	}
	credentials, err := token.ParseCredentials(s.context.Master.Tokens)
	if err != nil {
		return err
	}
	renewer, err := delegation.Renewer(ctx, s.job)
	if err != nil {
		return err
	}
	paths, err := s.pathsInUse()
	if err != nil {
		return err
	}
	unrenewed := s.job.Reader().Strings("mapreduce.job.hdfs-servers.token-renewal.exclude")
	byRenewer := map[string][]fs.Path{}
	for _, p := range paths {
		if slices.Contains(unrenewed, (&url.URL{Host: s.files.Qualify(p).Authority}).Hostname()) {
			byRenewer[""] = append(byRenewer[""], p)
		} else {
			byRenewer[renewer] = append(byRenewer[renewer], p)
		}
	}
	for renewer, paths := range byRenewer {
		if err := delegation.Add(ctx, &credentials, s.files, renewer, paths); err != nil {
			return err
		}
	}
	if err := s.addHistoryToken(ctx, &credentials, renewer); err != nil {
		return err
	}
	s.context.Master.Tokens = credentials.Marshal()
	return nil
}

// pathsInUse has a path on each file system that the job's containers will use.
func (s *submission) pathsInUse() ([]fs.Path, error) {
	paths, err := delegation.LogFolder(s.job)
	if err != nil {
		return nil, err
	}
	for _, resource := range s.context.Master.Resources {
		paths = append(paths, fs.Path{Scheme: resource.URL.Scheme, Authority: resource.URL.Authority(), Path: "/"})
	}
	names := append(s.job.Reader().Strings("mapreduce.job.hdfs-servers"), s.job.Get("mapreduce.output.fileoutputformat.outputdir"))
	for _, split := range s.splits {
		for _, r := range split.Ranges {
			names = append(names, r.Path)
		}
	}
	for _, name := range names {
		p, err := fs.ParsePath(cmp.Or(name, "/"))
		if err != nil {
			return nil, err
		}
		paths = append(paths, p)
	}
	return paths, nil
}

// addHistoryToken is for a job that submits jobs itself, which shows in its holding a ResourceManager's token. Other
// jobs must not depend on the history server being up (YARNRunner.addHistoryToken).
func (s *submission) addHistoryToken(ctx context.Context, credentials *token.Credentials, renewer string) error {
	_, launcher := credentials.OfKind("RM_DELEGATION_TOKEN")
	if _, has := credentials.OfKind("MR_DELEGATION_TOKEN"); has || !launcher {
		return nil
	}
	address, err := ipc.ParseAddress(s.job.Get(historyKey), historyPort)
	if err != nil {
		return fmt.Errorf("%s: %w", historyKey, err)
	}
	history := s.dialHistory(address)
	defer history.Close()
	var response rpcpb.DelegationResponse
	if err := history.Call(ctx, "getDelegationToken", &rpcpb.DelegationRequest{Renewer: &renewer}, &response); err != nil {
		return fmt.Errorf("get the history server's delegation token: %w", err)
	}
	issued := token.FromProto(response.Token)
	issued.Service, err = s.identity.TokenService(ctx, address)
	credentials.AddToken(issued.Service, issued)
	return err
}
