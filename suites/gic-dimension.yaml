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
    claims:
      - {says: &always GIC beats DGI at every size., method: gic (dim=16), beats: dgi (dim=16)}
      - {says: *always, method: gic (dim=32), beats: dgi (dim=32)}
      - {says: *always, method: gic (dim=64), beats: dgi (dim=64)}
      - {says: *always, method: gic (dim=128), beats: dgi (dim=128)}
      - {says: *always, method: gic (dim=256), beats: dgi (dim=256)}
