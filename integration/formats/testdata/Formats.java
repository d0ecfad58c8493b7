import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.SplitCompressionInputStream;
import org.apache.hadoop.io.compress.SplittableCompressionCodec;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.SequenceFileRecordReader;

/**
 * For each file in DIR/bobbin, checks that it holds the text of DIR/plain, and writes a file of the same kind to
 * DIR/hadoop. Prints how Hadoop divides bobbin's files among three splits.
 */
public class Formats {
  static final Configuration CONF = new Configuration();

  public static void main(String[] args) throws Exception {
    CONF.set("fs.defaultFS", "file:///");
    FileSystem fs = FileSystem.getLocal(CONF).getRaw();
    for (FileStatus file : fs.listStatus(new Path(args[0], "bobbin"))) {
      String name = file.getPath().getName();
      java.nio.file.Path plain = java.nio.file.Path.of(args[0], "plain", name.split("\\.")[0]);
      Path copy = new Path(args[0], "hadoop/" + name);
      if (name.endsWith(".seq")) {
        records(file, Files.readAllLines(plain), copy);
      } else {
        stream(fs, file, Files.readAllBytes(plain), copy);
      }
    }
  }

  static void stream(FileSystem fs, FileStatus file, byte[] plain, Path copy) throws Exception {
    CompressionCodec codec = new CompressionCodecFactory(CONF).getCodec(copy);
    try (InputStream in = codec.createInputStream(fs.open(file.getPath()))) {
      require(Arrays.equals(plain, in.readAllBytes()), file);
    }
    try (OutputStream out = codec.createOutputStream(fs.create(copy))) {
      out.write(plain, 0, plain.length / 2); // one write that is larger than a block
      for (int i = plain.length / 2; i < plain.length; i += 1000) {
        out.write(plain, i, Math.min(1000, plain.length - i));
      }
    }
    if (codec instanceof BZip2Codec) {
      for (int split = 0; split < 3; split++) {
        long start = file.getLen() * split / 3, end = file.getLen() * (split + 1) / 3, bytes = 0;
        try (SplitCompressionInputStream in = ((BZip2Codec) codec).createInputStream(
            fs.open(file.getPath()), null, start, end, SplittableCompressionCodec.READ_MODE.BYBLOCK)) {
          byte[] buffer = new byte[4096];
          for (int n; (n = in.read(buffer)) > 0 && in.getPos() <= end; ) {
            bytes += n;
          }
        }
        System.out.println(copy.getName() + " " + split + " " + bytes);
      }
    }
  }

  static void records(FileStatus file, List<String> lines, Path copy) throws Exception {
    IntWritable key = new IntWritable();
    Text value = new Text();
    int next = 0;
    for (int split = 0; split < 3; split++) {
      long start = file.getLen() * split / 3, end = file.getLen() * (split + 1) / 3;
      int first = next;
      var in = new SequenceFileRecordReader<IntWritable, Text>(
          CONF, new FileSplit(file.getPath(), start, end - start, (String[]) null));
      for (; in.next(key, value); next++) {
        require(key.get() == next && value.toString().equals(lines.get(next)), file);
      }
      in.close();
      System.out.println(copy.getName() + " " + split + " " + (next - first));
    }
    require(next == lines.size(), file);
    try (SequenceFile.Reader like = new SequenceFile.Reader(CONF, SequenceFile.Reader.file(file.getPath()));
        SequenceFile.Writer out = SequenceFile.createWriter(CONF, SequenceFile.Writer.file(copy),
            SequenceFile.Writer.keyClass(IntWritable.class), SequenceFile.Writer.valueClass(Text.class),
            SequenceFile.Writer.compression(like.getCompressionType(), like.getCompressionCodec()))) {
      for (int i = 0; i < lines.size(); i++) {
        out.append(new IntWritable(i), new Text(lines.get(i)));
      }
    }
  }

  static void require(boolean holds, FileStatus file) {
    if (!holds) {
      throw new AssertionError(file.getPath() + " does not hold the plain text");
    }
  }
}
