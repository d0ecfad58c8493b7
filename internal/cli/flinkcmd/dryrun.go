package flinkcmd

import (
	"maps"
	"slices"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/submitter/flink"
)

func (i *invocation) dryRun(mode flink.Mode, job flink.Job) error {
	i.announce(mode)
	s, err := i.client.DryRun(i.cmd.Context(), mode, job)
	if err != nil {
		return err
	}
	launch := s.Master
	launch.Commands[0] = conf.MaskText(launch.Commands[0])
	i.sayf("Application: %s (%s), %s\n\nCommand:\n  %s\n\nEnvironment:", s.Name, s.Type, s.Resource, launch.Commands[0])
	for _, name := range slices.Sorted(maps.Keys(launch.Environment)) {
		if launch.Environment[name] = conf.MaskText(launch.Environment[name]); i.site.IsSecret(name) {
			launch.Environment[name] = conf.Redacted
		}
		i.sayf("  %s=%s", name, launch.Environment[name])
	}
	i.sayf("\nFiles:")
	for _, name := range slices.Sorted(maps.Keys(launch.Resources)) {
		i.sayf("  %s  %d  %s", name, launch.Resources[name].Size, launch.Resources[name].URL)
	}
	return i.report(s)
}
