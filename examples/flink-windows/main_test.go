package main

func Example() {
	main()
	// Output:
	// As Flink's client submits from Windows:
	// CLASSPATH=job.jar;flink-dist-1.20.3.jar;config.yaml;;%HADOOP_CONF_DIR%;%HADOOP_COMMON_HOME%/…
	// Error: Could not find or load main class org.apache.flink.yarn.entrypoint.YarnApplicationClusterEntryPoint
	// Caused by: java.lang.ClassNotFoundException: org.apache.flink.yarn.entrypoint.YarnApplicationClusterEntryPoint
	//
	// As bobbin submits from any OS:
	// CLASSPATH=job.jar:flink-dist-1.20.3.jar:config.yaml::$HADOOP_CONF_DIR:$HADOOP_COMMON_HOME/sh…
	// The node found the JobManager's main class.
}
