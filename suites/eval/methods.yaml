# What `benchkit eval` tries on a graph: quick methods, with settings that suit most.
dim: 64  # on a small graph, a quarter of its nodes
for_embed: blend  # unless `benchkit embed` is given another
methods:
  blend: {select: {focus: [all, links, communities, details]}}
  dmc: &trained {lr: 0.01, select: {epochs: [100, 300]}}
  gic: {clusters: 32, <<: *trained}
  dgi: *trained
  spectral: {}
  deepwalk: {}
methods_that_scale: {prone: {}, fastrp: {}}  # they join where any of the above is left out

# The rest also run beside the methods named by --method.
controls: {features: {}, propagated: {}, random: {}}
node_rivals:  # for labels and numbers
  degrees: {}
  hops: {width: 192}
  label-propagation: {select: {alpha: [0.5, 0.9]}}
  boosting: {}
rivals_by_kind_of_edge: {activity: {}}  # with times, signs or direction
also_with_the_table: [degrees, activity]
# Sparse features that are too many to make dense, as a text's are, reach the probe as they are.
dense: [features, propagated]
for_a_wide_table:
  alone: {name: hops, label: features, steps: 0, width: 8}
  hops: {label: hops + table, width: 192}
two_mode_rivals:
  svd: {select: {dim: [8, 16, 32, 64]}}

# The nodes and the edges up to which a row takes some minutes. It is left out beyond either.
limits:
  dmc: &slow [100_000, 2_000_000]
  gic: *slow
  dgi: *slow
  deepwalk: *slow
  spectral: [300_000, 5_000_000]
  prone: [1_500_000, 15_000_000]
  boosting: &quick [1_500_000, 30_000_000]
  degrees: *quick
  activity: *quick
  hops: *quick
  label-propagation: *quick
  svd: *quick

of_the_table: [features, propagated, hops]  # left out where there are no features
# A label with a time needs a model for later graphs. A spread label would also outlive its time.
of_one_graph: [spectral, deepwalk, prone, fastrp, random, label-propagation]
chance: [random, largest-class, median]  # never recommended
# Of rows that tie, the earlier is recommended. Any other row is dearer than these.
by_cost:
  [popularity, degree-product, recent-activity, recent-popularity, unanswered, common-neighbours,
   resource-allocation, adamic-adar, recent-neighbours, features, degrees, activity, propagated, hops,
   label-propagation, svd, recency, personalised-pagerank, boosting]
