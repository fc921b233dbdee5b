# The rivals at their authors' settings, beside figures whose protocol is known.
name: baselines
seeds: 3
experiments:
  - name: planetoid
    description: Accuracy on Cora's Planetoid split. Unsupervised methods get our one probe.
    datasets: [cora]
    methods: [graphsage, mvgrl, cca-ssg, gcn, gat, sage, monet, propagated]
    tasks:
      - {name: classification, split: planetoid}
    published:
      - &quoted
        source: Their papers, quoted second-hand.
        task: classification
        metric: accuracy
        values: {gcn: {cora: 0.815}, gat: {cora: 0.830}, monet: {cora: 0.817}}
      - <<: *quoted
        source: GraphMAE's table.
        values: {mvgrl: {cora: 0.835}, cca-ssg: {cora: 0.840}}
      - <<: *quoted
        source: CogDL's runs.
        values: {graphsage: {cora: 0.782}, sage: {cora: 0.801}}

  - name: links
    description: 5% of the edges for validation and 10% for the test, scored by inner product.
    datasets: [cora]
    methods: [gae, vgae, argva]
    tasks:
      - {name: link-prediction, scorer: inner}
    published:
      - &links
        source: Their papers, quoted second-hand; ARGVA's is that of its sibling ARGA.
        task: link-prediction
        metric: auc
        values: {gae: {cora: 0.910}, vgae: {cora: 0.914}, argva: {cora: 0.924}}
      - <<: *links
        metric: ap
        values: {gae: {cora: 0.920}, vgae: {cora: 0.926}, argva: {cora: 0.932}}

  - name: k-means
    description: ARGVA with the 50 rounds that its authors give it for clustering.
    datasets: [cora]
    methods:
      - {name: argva, epochs: 250}
    tasks: [clustering]
    published:
      - &argva
        source: Its paper, quoted second-hand.
        task: clustering
        metric: accuracy
        values: {argva: {cora: 0.638}}
      - {<<: *argva, metric: nmi, values: {argva: {cora: 0.450}}}
      - {<<: *argva, metric: ari, values: {argva: {cora: 0.374}}}

  - name: communities
    description: The factorisations' own communities, as many as there are classes.
    datasets: [cora]
    defaults: {dim: 7}
    methods: [danmf, nmf]
    tasks:
      - {name: clustering, assign: own}
    published:
      - {<<: *argva, metric: accuracy, values: {danmf: {cora: 0.550}}}
      - {<<: *argva, metric: nmi, values: {danmf: {cora: 0.411}}}
      - {<<: *argva, metric: ari, values: {danmf: {cora: 0.319}}}

  - name: multi-label
    description: Wiki with 90% of the labels; node2vec has the p and q that its paper gives for Wiki.
    datasets: [wiki]
    methods:
      - {name: node2vec, p: 4, q: 0.5}
      - prone
      - deepwalk
    tasks:
      - {name: classification, train: 0.9, repeats: 5}
    published:
      - source: CogDL's runs.
        task: classification
        metric: micro_f1
        values: {node2vec: {wiki: 0.560}, prone: {wiki: 0.576}, deepwalk: {wiki: 0.514}}
