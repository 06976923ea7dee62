import java.io.File;
import java.util.*;
import java.util.function.LongSupplier;
import java.util.stream.*;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.spark.*;
import org.apache.spark.api.java.*;
import org.apache.spark.api.java.Optional;
import org.apache.spark.api.java.function.*;
import org.apache.spark.storage.StorageLevel;
import scala.Product;
import scala.Tuple2;

/** The lines of bench_operations that Spark's JVM API has, under their names: DIR ROWS. */
public class SparkOperations {
  static JavaSparkContext sc;
  static long n;

  public static void main(String[] args) {
    n = Long.parseLong(args[1]);
    SparkConf conf = new SparkConf().set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    try (JavaSparkContext context = new JavaSparkContext(conf)) {
      sc = context;
      // For the JIT.
      for (int i = 0; i < 2; i++) total(pairs(n / 4, 10).reduceByKey(Long::sum).sortByKey().join(pairs(n / 4, 10)));
      narrow();
      shuffles();
      joins();
      shapes();
      actions();
      storage(args[0]);
    }
  }

  static void line(String name, long rows, LongSupplier run, Runnable undo) {
    long best = Long.MAX_VALUE, answer = 0;
    for (int attempt = 0; attempt < 2; attempt++) {
      if (attempt > 0) undo.run();
      long start = System.nanoTime();
      answer = run.getAsLong();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.printf("%s\t%d\t%.6f\t%d%n", name, rows, best / 1e9, answer);
  }

  static void line(String name, long rows, LongSupplier run) {
    line(name, rows, run, () -> {});
  }

  static void summed(String name, long rows, java.util.function.Supplier<JavaRDDLike<?, ?>> make) {
    line(name, rows, () -> total(make.get()));
  }

  static JavaRDD<Long> range(long from, long to, int partitions) {
    return sc.sc().range(from, to, 1, partitions).toJavaRDD().map(i -> (Long) i);
  }

  static JavaRDD<Long> numbers(long count) {
    return range(0, count, 2).map(i -> i * 2147483647L % count);
  }

  static JavaPairRDD<Long, Long> pairs(long count, long perKey) {
    return numbers(count).mapToPair(i -> new Tuple2<>(i / perKey, i));
  }

  static long totalOf(Object row) {
    if (row instanceof Long number) return number;
    if (row instanceof Tuple2<?, ?> pair) return totalOf(pair._1) + totalOf(pair._2);
    if (row instanceof String text) return Long.parseLong(text);
    if (row instanceof Optional<?> maybe) return totalOf(maybe.orNull());
    long total = 0;
    if (row instanceof Iterable<?> items) for (Object item : items) total += totalOf(item);
    else if (row instanceof Product fields) for (int i = 0; i < fields.productArity(); i++) total += totalOf(fields.productElement(i));
    else if (row instanceof Map<?, ?> map) total = totalOf(map.keySet()) + totalOf(map.values());
    return total;
  }

  static long total(JavaRDDLike<?, ?> rdd) {
    return rdd.aggregate(0L, (total, row) -> total + totalOf(row), Long::sum);
  }

  static void narrow() {
    var numbers = numbers(n);
    var pairs = pairs(n, 10);
    long expected = n / 10;
    summed("Range", n, () -> range(0, n, 2));
    summed("Generating the pairs that other lines start from", n, () -> pairs);
    summed("Map", n, () -> numbers.map(i -> i + 1));
    summed("Filter", n, () -> numbers.filter(i -> i % 2 == 0));
    summed("FlatMap", n, () -> numbers.flatMap(i -> List.of(i, i).iterator()));
    summed("MapValues", n, () -> pairs.mapValues(i -> i + 1));
    summed("FlatMapValues", n, () -> pairs.flatMapValues(i -> List.of(i, i).iterator()));
    summed("Keys", n, pairs::keys);
    summed("Values", n, pairs::values);
    summed("KeyBy", n, () -> numbers.keyBy(i -> i + 1));
    for (boolean replace : List.of(false, true)) {
      line(replace ? "Sample, with replacement" : "Sample", n,
          () -> Math.abs(numbers.sample(replace, 0.1, 1).count() - expected) < 6 * Math.sqrt(expected) ? 1 : 0);
    }
    summed("RandomSplit, reading both parts", n, () -> sc.union(numbers.randomSplit(new double[] {1, 3}, 1)));
    summed("MapPartitions", n, () -> numbers.mapPartitions(rows -> plus(rows, 1)));
    summed("MapPartitionsWithIndex", n, () -> range(0, n, 4).mapPartitionsWithIndex((at, rows) -> plus(rows, at), false));
    summed("Glom", n, numbers::glom);
    summed("Union", 2 * n, () -> numbers.union(numbers));
    summed("Coalesce", n, () -> range(0, n, 100).coalesce(4));
    summed("Zip", n, () -> numbers.zip(numbers));
    summed("ZipWithIndex", n, numbers::zipWithIndex);
    summed("Cartesian, by rows made", n, () -> numbers(n / 1000).cartesian(numbers(1000)));
    summed("Pipe through cat", n, () -> numbers.pipe("cat"));
  }

  static Iterator<Long> plus(Iterator<Long> rows, long term) {
    return new Iterator<>() {
      public boolean hasNext() { return rows.hasNext(); }
      public Long next() { return rows.next() + term; }
    };
  }

  static void shuffles() {
    var pairs = pairs(n, 10);
    long keys = n / 10;
    Partitioner custom = new Partitioner() {
      public int numPartitions() { return 4; }
      public int getPartition(Object key) { return (int) ((Long) key * 4 / keys); }
    };
    var longs = scala.reflect.ClassTag.<Long>apply(Long.class);
    var order = scala.math.Ordering.comparatorToOrdering(Comparator.<Long>naturalOrder());
    summed("Repartition", n, () -> pairs.repartition(4));
    summed("PartitionBy, hash", n, () -> pairs.partitionBy(new HashPartitioner(4)));
    summed("PartitionBy, range", n, () -> pairs.partitionBy(new RangePartitioner<>(4, pairs.rdd(), true, order, longs)));
    summed("PartitionBy, custom", n, () -> pairs.partitionBy(custom));
    line("SortBy", n, () -> pairs.rdd().toJavaRDD().sortBy(row -> row._2, true, 2).count());
    line("SortByKey", n, () -> pairs.sortByKey().count());
    line("RepartitionAndSortWithinPartitions", n, () -> pairs.repartitionAndSortWithinPartitions(custom).count());
    summed("ReduceByKey, 10 rows a key", n, () -> pairs.reduceByKey(Long::sum));
    summed("ReduceByKey, distinct keys", n, () -> pairs(n, 1).reduceByKey(Long::sum));
    summed("FoldByKey", n, () -> pairs.foldByKey(0L, Long::sum));
    summed("AggregateByKey", n, () -> pairs.aggregateByKey(0L, Long::sum, Long::sum));
    summed("CombineByKey", n, () -> pairs.<Long>combineByKey(i -> i, Long::sum, Long::sum));
    summed("GroupByKey", n, pairs::groupByKey);
    summed("GroupBy", n, () -> numbers(n).groupBy(i -> i / 10));
    summed("Distinct", n, () -> pairs.keys().distinct());
  }

  static void joins() {
    long keys = n / 10, both = n + keys;
    var left = pairs(n, 10);
    var right = numbers(keys).mapToPair(i -> new Tuple2<>(i + keys / 2, 1L));
    summed("CoGroup", both, () -> left.cogroup(right));
    summed("CoGroup of three", both + keys, () -> left.cogroup(right, right));
    summed("Join", both, () -> left.join(right));
    summed("LeftOuterJoin", both, () -> left.leftOuterJoin(right));
    summed("RightOuterJoin", both, () -> left.rightOuterJoin(right));
    summed("FullOuterJoin", both, () -> left.fullOuterJoin(right));
    summed("SubtractByKey", both, () -> left.subtractByKey(right));
    summed("Subtract", both, () -> left.keys().subtract(right.keys()));
    summed("Intersection", both, () -> left.keys().intersection(right.keys()));
  }

  static long weight(JavaPairRDD<?, ?> rdd) {
    return rdd.aggregate(0L, (total, row) -> total + 1 + totalOf(row._2), Long::sum);
  }

  static <K, V> void shape(String name, JavaPairRDD<K, V> left, long count, Function<Long, K> key, long keys, Comparator<K> order) {
    var right = numbers(keys).mapToPair(i -> new Tuple2<>(key.call(i), 1L));
    line("AggregateByKey, " + name, count, () -> weight(left.aggregateByKey(0L, (total, value) -> total + totalOf(value), Long::sum)));
    line("GroupByKey, " + name, count, () -> weight(left.groupByKey()));
    line("SortByKey, " + name, count, () -> weight(left.sortByKey(order)));
    line("Join, " + name, count + keys, () -> weight(left.join(right)));
  }

  static void texts(String name, long count, int repeats, long perKey) {
    Function<Long, String> key = number -> "ключ 鍵 ".repeat(repeats) + number;
    shape(name, numbers(count).mapToPair(i -> new Tuple2<>(key.call(i / perKey), i)), count, key, count / perKey, Comparator.naturalOrder());
  }

  static void shapes() {
    shape("skewed keys", numbers(n).mapToPair(i -> new Tuple2<>(i % 2 * i / 10, i)), n, i -> i, n / 10, Comparator.<Long>naturalOrder());
    shape("sorted keys", range(0, n, 2).mapToPair(i -> new Tuple2<>(i / 10, i)), n, i -> i, n / 10, Comparator.<Long>naturalOrder());
    texts("distinct string keys", n / 2, 0, 1);
    texts("long non-ASCII keys", n / 4, 20, 10);
    Function<Long, Tuple2<Long, String>> key = number -> new Tuple2<>(number / 7, "" + number % 7);
    var order = (Comparator<Tuple2<Long, String>> & java.io.Serializable) (a, b) -> a._1.equals(b._1) ? a._2.compareTo(b._2) : a._1.compareTo(b._1);
    var nested = numbers(n / 4).mapToPair(i -> new Tuple2<>(key.call(i / 10), new ArrayList<>(Arrays.asList(i, null, 0L))));
    shape("nested values with NULLs", nested, n / 4, key, n / 40, order);
  }

  static void actions() {
    var numbers = numbers(n);
    var thousandKeys = pairs(n, n / 1000);
    line("Collect", n, () -> totalOf(numbers.collect()));
    line("ToLocalIterator", n, () -> totalOf((Iterable<Long>) numbers::toLocalIterator));
    line("Take", n / 10, () -> totalOf(range(0, n, 2).take((int) n / 10)));
    line("First", 1, () -> range(7, n, 2).first());
    line("IsEmpty", 1, () -> numbers.isEmpty() ? 1 : 0);
    line("Top 100", n, () -> totalOf(numbers.top(100)));
    line("TakeOrdered 100", n, () -> totalOf(numbers.takeOrdered(100)));
    line("TakeSample 100", n, () -> Set.copyOf(numbers.takeSample(false, 100, 1)).size());
    line("Lookup", n, () -> totalOf(pairs(n, 10).lookup(0L)));
    line("Count", n, numbers::count);
    line("Reduce", n, () -> numbers.reduce(Long::sum));
    line("Fold", n, () -> numbers.fold(0L, Long::sum));
    line("Aggregate", n, () -> numbers.aggregate(0L, Long::sum, Long::sum));
    line("TreeAggregate, 64 partitions", n, () -> range(0, n, 64).treeAggregate(0L, Long::sum, Long::sum));
    line("Sum", n, () -> numbers.mapToDouble(i -> i).sum().longValue());
    line("Min", n, () -> numbers.min(Comparator.naturalOrder()));
    line("Max", n, () -> numbers.max(Comparator.naturalOrder()));
    line("Stats", n, () -> Math.round(2 * numbers.mapToDouble(i -> i).stats().mean()));
    line("CountByKey, 1,000 keys", n, () -> totalOf(thousandKeys.countByKey()));
    line("CountByValue, 1,000 values", n, () -> totalOf(thousandKeys.keys().countByValue()));
    var total = sc.sc().longAccumulator();
    line("Foreach, adding to an accumulator", n, () -> {
      numbers.foreach(i -> total.add(i));
      return total.value();
    }, total::reset);
    total.reset();
    line("ForeachPartition", n, () -> {
      numbers.foreachPartition(rows -> total.add(totalOf((Iterable<Long>) () -> rows)));
      return total.value();
    }, total::reset);
    long[] table = LongStream.range(0, n).toArray();
    List<Long> boxed = LongStream.of(table).boxed().collect(Collectors.toList());
    summed("Parallelize", n, () -> sc.parallelize(boxed));
    summed("Broadcast, and a lookup for each row", n, () -> {
      var shared = sc.broadcast(table);
      return numbers.map(i -> shared.value()[i.intValue()]);
    });
  }

  static void saved(String name, long rows, String path, Runnable save) {
    line(name, rows, () -> {
      save.run();
      return new File(path, "_SUCCESS").exists() ? 1 : 0;
    }, () -> org.apache.hadoop.fs.FileUtil.fullyDelete(new File(path)));
  }

  static void storage(String dir) {
    String plain = dir + "/plain", gzip = dir + "/gzip", objects = dir + "/objects";
    saved("SaveAsTextFile, plain", n, plain, () -> numbers(n).saveAsTextFile(plain));
    summed("TextFile, plain", n, () -> sc.textFile(plain));
    saved("SaveAsTextFile, gzip", n / 10, gzip, () -> numbers(n / 10).saveAsTextFile(gzip, GzipCodec.class));
    summed("TextFile, gzip", n / 10, () -> sc.textFile(gzip));
    summed("WholeTextFiles, by lines", n, () -> sc.wholeTextFiles(plain).map(file -> file._2.chars().filter(c -> c == '\n').count()));
    summed("BinaryFiles, by lines", n, () -> sc.binaryFiles(plain).map(file -> {
      long lines = 0;
      for (byte each : file._2.toArray()) if (each == '\n') lines++;
      return lines;
    }));
    saved("SaveAsObjectFile", n, objects, () -> pairs(n, 10).saveAsObjectFile(objects));
    summed("ObjectFile", n, () -> sc.objectFile(objects));
    sc.setCheckpointDir(dir + "/checkpoints");
    var kept = new ArrayDeque<>(List.of(pairs(n, 10), pairs(n, 10)));
    line("Checkpoint", n, () -> {
      kept.peek().checkpoint();
      kept.peek().rdd().doCheckpoint();
      return kept.peek().isCheckpointed() ? 1 : 0;
    }, kept::pop);
    summed("OpenCheckpoint", n, kept::peek);
    for (String level : List.of("MEMORY_ONLY", "MEMORY_AND_DISK (Cache)", "MEMORY_ONLY_SER", "DISK_ONLY")) {
      var storage = StorageLevel.fromString(level.split(" ")[0]);
      var pairs = pairs(n, 10).persist(storage);
      line("Persist " + level + ", filling", n, () -> total(pairs), () -> pairs.unpersist(true).persist(storage));
      summed("Persist " + level + ", reading", n, () -> pairs);
      pairs.unpersist(true);
    }
  }
}
