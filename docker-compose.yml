# Real Hadoop for clients on this machine: `docker compose up --wait`, then HADOOP_CONF_DIR=$PWD/docker/conf.
# All services share the NameNode's network and every port keeps its number on the host, so 127.0.0.1:PORT means the same
# to a daemon and to a client, and both read the same site files. See docs/docker.md.
name: hadoop

x-hadoop: &hadoop
  image: ${HADOOP_IMAGE:-apache/hadoop:3.4.2}
  init: true
  entrypoint: [bash, -ec]
  stop_grace_period: 2s
  environment:
    HADOOP_CONF_DIR: /opt/hadoop/etc/hadoop
    HADOOP_HOME: /opt/hadoop
    HADOOP_COMMON_HOME: /opt/hadoop
    HADOOP_HDFS_HOME: /opt/hadoop
    HADOOP_YARN_HOME: /opt/hadoop
    HADOOP_MAPRED_HOME: /opt/hadoop
    HADOOP_OPTS: -Xmx1g
    no_proxy: 127.0.0.1,localhost
  volumes:
    - ./docker/conf/core-site.xml:/opt/hadoop/etc/hadoop/core-site.xml:ro
    - ./docker/conf/hdfs-site.xml:/opt/hadoop/etc/hadoop/hdfs-site.xml:ro
    - ./docker/conf/yarn-site.xml:/opt/hadoop/etc/hadoop/yarn-site.xml:ro
    - ./docker/conf/mapred-site.xml:/opt/hadoop/etc/hadoop/mapred-site.xml:ro
    - ./docker/conf/capacity-scheduler.xml:/opt/hadoop/etc/hadoop/capacity-scheduler.xml:ro
    - ./docker/forward.py:/opt/forward.py:ro

x-joined: &joined
  <<: *hadoop
  network_mode: service:namenode

x-check: &check
  interval: 2s
  start_period: 4m
  retries: 15

services:
  namenode:
    <<: *hadoop
    command:
      - |
        [ -d /tmp/hadoop/dfs/name ] || hdfs namenode -format -nonInteractive
        exec hdfs namenode
    healthcheck:
      <<: *check
      test: curl -fs 'http://127.0.0.1:9870/webhdfs/v1/?op=GETFILESTATUS'
    ports:
      - 127.0.0.1:8020:8020 # NameNode
      - 127.0.0.1:9870:9870
      - 127.0.0.1:9866:9866 # DataNode
      - 127.0.0.1:9867:9867
      - 127.0.0.1:9864:9864
      - 127.0.0.1:8032:8032 # ResourceManager
      - 127.0.0.1:8030:8030
      - 127.0.0.1:8088:8088
      - 127.0.0.1:8041:8041 # NodeManager
      - 127.0.0.1:8042:8042
      - 127.0.0.1:10020:10020 # history server
      - 127.0.0.1:19888:19888
      - 127.0.0.1:18041-18044:18041-18044 # MapReduce masters
      - 127.0.0.1:8081-8084:18081-18084 # Flink's REST, through forward.py

  datanode:
    <<: *joined
    command: [exec hdfs datanode]
    healthcheck:
      <<: *check
      test: >-
        curl -fs 'http://127.0.0.1:9870/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState'
        | tr -d '\n' | grep 'NumLiveDataNodes" : 1' | grep -q Operational

  resourcemanager:
    <<: *joined
    command: [exec yarn resourcemanager]
    healthcheck:
      <<: *check
      test: curl -fs http://127.0.0.1:8088/ws/v1/cluster/info

  nodemanager:
    <<: *joined
    command:
      - |
        "$$(command -v python3 || command -v python)" /opt/forward.py 8081 8082 8083 8084 &
        exec yarn nodemanager
    healthcheck:
      <<: *check
      test: curl -fs http://127.0.0.1:8088/ws/v1/cluster/metrics | grep -q '"activeNodes":1'

  historyserver:
    <<: *joined
    depends_on:
      datanode: {condition: service_healthy}
    command:
      - |
        # Any user of the host may make folders here. Left to itself, the history server would close /tmp to them.
        for dir in / /user /tmp /tmp/logs /tmp/hadoop-yarn /tmp/hadoop-yarn/staging /tmp/hadoop-yarn/staging/history; do
          for op in MKDIRS SETPERMISSION; do
            curl -fsS -X PUT "http://127.0.0.1:9870/webhdfs/v1$$dir?op=$$op&permission=1777&user.name=$$(id -un)"
          done
        done
        exec mapred historyserver
    healthcheck:
      <<: *check
      test: curl -fs http://127.0.0.1:19888/ws/v1/history/info
