# shellcheck shell=bash
# Runs Hadoop's five daemons in an apache/hadoop container, and ends when one of them does.
set -eu
export HADOOP_{COMMON,HDFS,YARN,MAPRED}_HOME=$HADOOP_HOME HADOOP_CONF_DIR=$HADOOP_HOME/etc/hadoop HADOOP_OPTS=-Xmx1g

# daemon COMMAND NAME: a daemon that dies has the last words.
daemon() {
  {
    "$@" 2>&1 | tee "/tmp/$2.log"
    echo "the $2 has ended; the end of its log:"
    grep -v '^\s*at ' "/tmp/$2.log" | tail -n 15
    kill $$
  } &
}

# await URL TEXT
await() {
  echo "waiting for $2 at $1"
  until curl -fs --noproxy '*' "http://$1" | grep -q "$2"; do sleep 0.3; done
}

daemon yarn resourcemanager
hdfs namenode -format -nonInteractive
daemon hdfs namenode
daemon hdfs datanode
daemon yarn nodemanager
await "$NAMENODE/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState" 'NumLiveDataNodes" : 1'
daemon mapred historyserver
await "$RESOURCEMANAGER/ws/v1/cluster/metrics" '"activeNodes":1'
await "$HISTORY/ws/v1/history/info" startedOn
echo 'all daemons are ready'
wait
