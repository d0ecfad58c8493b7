package doctor

// A clue decides nothing alone, but tells apart the causes of a symptom.
type clue int

const (
	noClue clue = iota
	onWindows
	localizationFailed
	javaLocalJob
	meantForYARN
	linuxClassPath
	streamingJob
	sparkCallsDriver
	dataNodeRefused
	noJobJar
	scriptError
	manualSafeMode
	safeModeLacksBlocks
	safeModeLacksDisk
	hasApplication
)

func when(phrases ...string) symptom { return symptom{phrases: phrases} }

func (s symptom) matching(pattern string) symptom {
	s.pattern = pattern
	return s
}

func (s symptom) means(f Finding) symptom { return s.explains(func(sighting) Finding { return f }) }

func (s symptom) explains(explain func(sighting) Finding) symptom {
	s.explain = explain
	return s
}

func (s symptom) whileWaiting() symptom {
	s.waiting = true
	return s
}

func (s symptom) notes(note func(*scan, sighting)) symptom {
	s.note = note
	return s
}

func (s symptom) hints(c clue) symptom {
	s.clue = c
	return s
}

func (s *scan) has(c clue) bool {
	_, ok := s.clues[c]
	return ok
}

func (s *scan) clue(c clue) []Evidence {
	if s.has(c) {
		return []Evidence{s.clues[c]}
	}
	return nil
}

// application is the id of the log's first application, or a word to stand in for it.
func (s *scan) application() string {
	if s.has(hasApplication) {
		return s.clues[hasApplication].Text
	}
	return "APP_ID"
}

func contextSymptoms() []symptom {
	return []symptom{
		when(" completed successfully", "Final app status: SUCCEEDED", "final status: SUCCEEDED", "Final-State : SUCCEEDED", "Job state: SUCCEEDED", "Program execution finished", "Successfully stopped SparkContext").
			notes(func(s *scan, _ sighting) { s.settle(survived); s.leaveQueue() }),
		when("failed with state", "Streaming Command Failed", "final status: FAILED", "Final app status: FAILED", "Final-State : FAILED", "Failing the application", "Exception in thread \"main\"", "exited unexpectedly with state", "Error initializing SparkContext", "aborting job", "Job aborted").
			notes(func(s *scan, _ sighting) { s.settle(fatal) }),
		when("running in uber mode", "(state: RUNNING)", "State : RUNNING", "deployed successfully", "Found Web Interface", "AM container is launched", "due to AM Container").
			notes(func(s *scan, _ sighting) { s.leaveQueue() }),
		when("hdfs://").matching(`hdfs://([\w.-]+)(:\d)?`).notes(func(s *scan, seen sighting) {
			if len(s.hostHasPort) < maxHosts {
				s.hostHasPort[seen.groups[1]] = s.hostHasPort[seen.groups[1]] || seen.groups[2] != ""
			}
		}),
		when("application_").matching(`(application_\d+_\d+)`).hints(hasApplication),
		when("winutils", "file:/C:", "file:/D:", "file:///C:", `:\Users\`, `:\Program Files`, "os.name=Windows", "OS info Windows", "PS C:", `.cmd `, `.exe"`).hints(onWindows),
		when("exitCode: -1000", "Failed to download resource", "FSDownload").hints(localizationFailed),
		when("job_local").matching(`((?:JobSubmitter|mapreduce\.Job|LocalJobRunner)\b.*job_local.*)`).hints(javaLocalJob),
		when("Connecting to ResourceManager", "Running on YARN").hints(meantForYARN),
		when(`export CLASSPATH="`).matching(`export CLASSPATH="[^;%]*:[^;%]*$`).hints(linuxClassPath),
		when("streaming.StreamJob", "packageJobJar", "Streaming Command Failed").hints(streamingJob),
		when("runExecutorLauncher", "exitCode: 10,", "ExecutorLauncher", "'sparkDriver'").hints(sparkCallsDriver),
		when("Exception in createBlockOutputStream", "Excluding datanode").hints(dataNodeRefused),
		when("No job jar file set").hints(noJobJar),
		when("Error: ", "command not found", ": not found", "bad interpreter", "No such file or directory", "panic: ").
			matching(`^\s*((?:[A-Z]\w+Error: |panic: |\S*(?:sh|env|awk|python\d?): ).*)`).hints(scriptError),
		when("turned on manually").hints(manualSafeMode),
		when("needs additional", "needs an additional").hints(safeModeLacksBlocks),
		when("Resources are low on NN").hints(safeModeLacksDisk),
	}
}
