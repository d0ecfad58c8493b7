#!/bin/sh
# count-go-source.sh SCRATCH FOLDER
# Counts the words of the .go files below FOLDER of the Go distribution, embedded and locally, and holds both to sort | uniq -c.
set -eu
export LC_ALL=C LANG=C
unset HADOOP_CONF_DIR YARN_CONF_DIR HADOOP_HOME
source=$(go env GOROOT)/$2
cd "$1"
mkdir in
for initials in a-f g-r '!a-r'; do
  find "$source/" -type f -name "[$initials]*.go" -exec cat {} + >"in/from-$(echo "$initials" | tr '!' n)"
done

for place in embedded local; do
  bobbin streaming --on $place -D mapreduce.job.reduces=3 -input in -output $place \
    -mapper "tr -cs A-Za-z '\n'" -reducer 'uniq -c'
done
diff -r -x '.*' embedded local

cat in/* | tr -cs A-Za-z '\n' | sort | uniq -c | awk '$2 {print $2, $1}' | sort >want
cat embedded/part-* | awk '$2 {print $2, $1}' | sort >got
test "$(wc -l <want)" -gt 1000
cmp want got
