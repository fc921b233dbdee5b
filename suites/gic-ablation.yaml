# Graph InfoClust's Table 6 and its pictures.
name: gic-ablation
seeds: 3
experiments:
  - name: loss
    description: alpha = 1 is the global loss alone, which is DGI; 0 is the cluster loss alone.
    datasets: [cora]
    methods:
      - {name: gic, clusters: 32, sweep: {dim: [16, 32, 64], alpha: [0, 0.5, 1]}}
      - propagated
    tasks: &silhouette
      - {name: silhouette, nodes: 1000}
    plots:
      - {x: alpha, metric: silhouette}
    claims:
      - {says: Both losses together give the best silhouette., method: gic, peaks: {alpha: 0.5}}

  - name: clusters
    description: The grid that the paper selects from, at 32 dimensions.
    datasets: [cora]
    methods:
      - name: gic
        dim: 32
        sweep: {clusters: [32, 128], beta: [10, 100], alpha: [0.25, 0.5, 0.75]}
    tasks: *silhouette
    plots:
      - {x: alpha, metric: silhouette, panels: clusters}
