# Graph InfoClust's Table 3.
name: gic-dimension
seeds: 3
experiments:
  - name: dimension
    description: Accuracy on the Planetoid split against the embedding's size, GIC at its defaults.
    datasets: [cora, citeseer, pubmed]
    methods:
      - {name: gic, sweep: &sizes {dim: [16, 32, 64, 128, 256]}}
      - {name: dgi, patience: 50, sweep: *sizes}
      - {name: gmi, sweep: *sizes}
      - {name: mvgrl, sweep: *sizes}
      - propagated
    tasks:
      - {name: classification, split: planetoid}
    plots:
      - {x: dim, metric: accuracy}
