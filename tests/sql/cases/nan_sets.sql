-- D15: all NaNs are one element of a set, and so are both zeros.
CREATE TEMP VIEW readings AS SELECT /*+ REPARTITION(3) */ * FROM VALUES
  double('NaN'), double('Infinity') - double('Infinity'), -double('NaN'), double('-0.0'), 0.0D t(x);
SELECT sort_array(collect_set(x)), sort_array(collect_set(float(x))), size(collect_set(array(x))) FROM readings;
---- rows
[0.0, NaN] | [0.0, NaN] | 2
