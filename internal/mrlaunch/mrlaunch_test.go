package mrlaunch

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

type settings map[string]string

func (s settings) Get(key string) string { return s[key] }
func (s settings) SetKeys() []string     { return slices.Sorted(maps.Keys(s)) }

func TestAppendSetting(t *testing.T) {
	e := Environment{"LD_LIBRARY_PATH": "$PWD"}
	job := settings{"env.LIST": "a,b", "env.B": "own key"}
	e.AppendSetting(job, "env", "A=$HOME/x:{{PWD}},B=list, SPACED=1,LD_LIBRARY_PATH=/lib", ":", func(name string) string { return "<" + name + ">" })
	assert.Equal(t, Environment{"A": "<HOME>/x:{{PWD}}", "B": "own key", "LIST": "a,b", "LD_LIBRARY_PATH": "$PWD:/lib"}, e)
}

func TestFrameworkClassPath(t *testing.T) {
	dollar := func(name string) string { return "$" + name }
	assert.Equal(t, []string{"/a", "/b", "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*", "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/lib/*"},
		FrameworkClassPath(settings{"yarn.application.classpath": "\n /a,\n /b\n"}, dollar))
	assert.Equal(t, []string{"mr/*"},
		FrameworkClassPath(settings{"mapreduce.application.framework.path": "/mr.tgz#mr", "mapreduce.application.classpath": "mr/*"}, dollar))
}

func TestMemory(t *testing.T) {
	for want, job := range map[int64]settings{
		1024: {"mapreduce.map.memory.mb": "-1", "mapreduce.reduce.memory.mb": "9"},
		2560: {"mapred.child.java.opts": "-Xmx1g -Xmx2G"},
		512:  {"mapreduce.map.java.opts": "-Xmx2g", "mapreduce.map.memory.mb": "512"},
		3072: {"mapreduce.map.resource.memory-mb": "3Gi", "mapreduce.map.memory.mb": "512"},
	} {
		assert.Equal(t, want, Map.MemoryMB(job))
	}
}
