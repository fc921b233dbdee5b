# Deep MinCut's Figure 2.
name: dmc-batch
seeds: 3
experiments:
  - name: batch
    description: 3,000 minibatches of each size, at 128 dimensions; 50 splits with 10% of labels.
    datasets: [cora, citeseer, pubmed]
    methods:
      - {name: dmc, epochs: 3000, sweep: {batch: [20, 50, 100, 200, 500]}}
    tasks:
      - {name: classification, train: 0.1, repeats: 50}
    plots:
      - {x: batch, metric: accuracy}
