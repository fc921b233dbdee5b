# The standard benchmark: every unsupervised method on twelve graphs and three tasks, on equal terms.
# docs/leaderboard.md explains the terms. To change them, or `scale`, raise the version.
name: standard
seeds: 3
leaderboard:
  version: 2
  chance: random
  weights: span
  kinds:
    homophilous: [cora, citeseer, pubmed, amazon-photo, facebook]
    heterophilous: [actor, squirrel-filtered, chameleon-filtered, minesweeper]
    featureless: [ppi, airports, wiki]
  quick: [cora, citeseer, squirrel-filtered, airports]
  dim: 64
  trials: 4
  epochs: 300
  checkpoints: 4
  select: &norms {feature_norm: [l1, none]}
  scale:  # the scores that count as 0 and 100
    link-ranking:
      cora: [0.009227, 0.242227]
      citeseer: [0.003229, 0.271688]
      pubmed: [0.001684, 0.112513]
      amazon-photo: [0.005673, 0.209221]
      facebook: [0.002544, 0.269565]
      actor: [0.007256, 0.058617]
      squirrel-filtered: [0.026437, 0.657953]
      chameleon-filtered: [0.029770, 0.647266]
      minesweeper: [0.001151, 0.705407]
      ppi: [0.010966, 0.100324]
      airports: [0.029405, 0.353242]
    clustering:
      cora: [0.004834, 0.580087]
      citeseer: [0.002598, 0.454399]
      pubmed: [0.000143, 0.350538]
      amazon-photo: [0.002113, 0.717852]
      facebook: [0.000196, 0.354832]
      actor: [0.000901, 0.064472]
      squirrel-filtered: [0.002725, 0.107330]
      chameleon-filtered: [0.007646, 0.187292]
      minesweeper: [0.000035, 0.110789]
      airports: [0.003183, 0.298479]
    classification:
      cora: [0.243305, 0.824155]
      citeseer: [0.183384, 0.729755]
      pubmed: [0.390514, 0.855963]
      amazon-photo: [0.221225, 0.936122]
      facebook: [0.285727, 0.904304]
      actor: [0.237697, 0.354298]
      squirrel-filtered: [0.299683, 0.428792]
      chameleon-filtered: [0.215538, 0.454486]
      airports: [0.250171, 0.593277]
      minesweeper: [0.497915, 0.903076]
      ppi: [0.065762, 0.180111]
      wiki: [0.393863, 0.519935]
experiments:
  - name: links and clusters
    description: >
      Each held-out edge is ranked against all nodes, and k-means validates on a fifth of the labels.
      For each task, validation chooses the method's settings and how its vectors are read.
    datasets:
      [cora, citeseer, pubmed, amazon-photo, facebook, actor, squirrel-filtered, chameleon-filtered,
       minesweeper, ppi, airports, wiki]
    defaults: &terms {dim: 64}  # nothing else, since a newcomer gets these too
    methods:
      - &dmc
        name: dmc
        trials: 4
        select: &lengths
          <<: &descent {lr: &rates {log: [3e-4, 3e-2]}, epochs: [10, 30, 100, 300]}
          feature_length: [null, 4.5]
      - &dgi {name: dgi, patience: null, trials: 4, select: &scaled {<<: [*descent, *norms]}}
      - &gic
        name: gic
        patience: null
        trials: 4
        select: {<<: *scaled, alpha: [0.25, 0.5, 0.75], beta: [10, 100], clusters: [32, 128]}
      - &blend {name: blend, select: {focus: [all, links, communities, details]}}
      - &spectral {name: spectral, trials: 4, select: {tau: {log: [0.01, 10]}}}
      - &deepwalk
        name: deepwalk
        trials: 4
        select: &skip-gram {lr: {log: [0.005, 0.05]}, window: [5, 10]}
      - &node2vec {name: node2vec, trials: 4, select: {<<: *skip-gram, p: [0.5, 2], q: [0.5, 2]}}
      - &gap {name: gap, trials: 4, select: *lengths}
      - &hierarchical {name: hierarchical-dmc, levels: [8], trials: 4, select: *lengths}
      - &gae {name: gae, trials: 4, select: *scaled}
      - &vgae {name: vgae, trials: 4, select: *scaled}
      - &argva {name: argva, hidden: 128, trials: 4, select: *scaled}
      - &gmi {name: gmi, patience: null, trials: 4, select: *scaled}
      - &mvgrl {name: mvgrl, patience: null, trials: 4, select: *scaled}
      - &cca-ssg {name: cca-ssg, trials: 4, select: *scaled}
      # Its epochs are minibatches, of which 300 are too few: see `standard-epochs`.
      - &graphsage {name: graphsage, trials: 4, select: {<<: *scaled, epochs: [30, 100, 300, 1000]}}
      - &grace
        name: grace
        sample: 2048
        trials: 4
        select: {<<: *scaled, temperature: {uniform: [0.3, 0.9]}}
      - &bgrl
        name: bgrl
        annealed: false
        trials: 4
        select:
          <<: *scaled
          edge_drop: [[0.4, 0.1], [0.5, 0.5]]
          feature_drop: [[0.1, 0.2], [0.5, 0.5]]
      - &graphmae
        name: graphmae
        annealed: false
        weight_decay: 0
        trials: 4
        select: {<<: *scaled, mask: [0.5, 0.75]}
      - &ggd {name: ggd, patience: null, trials: 4, select: {<<: *scaled, power: [2, 5]}}
      - &maskgae {name: maskgae, trials: 4, select: {<<: *scaled, dropout: [0.2, 0.5, 0.8]}}
      - &graphacl
        name: graphacl
        trials: 4
        select: {<<: *scaled, depth: [1, 2], temperature: {uniform: [0.25, 1]}}
      - &polygcl
        name: polygcl
        patience: null
        trials: 4
        select: {<<: *scaled, normalise: [false, true], filter_pace: [1, 4]}
      - &dmon
        name: dmon
        form: code
        trials: 4
        select: &pooled {<<: *scaled, clusters: [8, 16, 32, 64]}
      - &mincut-pool {name: mincut-pool, trials: 4, select: *pooled}
      - &nmf {name: nmf, trials: 4, select: {iterations: {log: [20, 600]}}}
      - &danmf {name: danmf, layers: [256], trials: 4, select: {smoothing: {log: [0.01, 10]}}}
      - &prone
        name: prone
        trials: 4
        select: {mu: {uniform: [0, 0.5]}, theta: {uniform: [0.25, 1]}}
      - &netmf {name: netmf, select: {window: [2, 10], rank: [null, 256]}}
      - &fastrp
        name: fastrp
        trials: 4
        select:
          beta: {uniform: [-1, 0]}
          weights:
            - [1, 1, 1, 1]
            - [0, 0, 1, 6.67]
            - [0, 0, 0, 0, 0, 0, 0, 1]
            - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]
      - &cleora
        name: cleora
        trials: 4
        select: {iterations: [5, 10, 20, 40], whiten: [false, true]}
      - &svd svd
      - &features {name: features, width: 64}
      - &propagated {name: propagated, width: 64, select: {steps: [1, 2, 3, 4]}}
      - &hops {name: hops, width: 64, select: {steps: [1, 2, 3]}}
      - &untrained {name: untrained-gcn, select: {depth: [1, 2, 3, 4]}}
      - &degrees degrees
      - &random random
    tasks:
      - name: link-ranking
        select:
          scorer: [cosine, inner, hadamard, degree-0.1, degree-0.3]
          vectors: &any [given, centred, half-whitened, whitened, roots]
      - {name: clustering, repeats: 3, validation: 0.2, select: {vectors: *any}}

  - name: classification
    description: >
      A tenth of the labels, or the given splits of the heterophilous graphs. Validation chooses
      the method's settings and the probe, which keeps what a vector's length says.
    datasets:
      [cora, citeseer, pubmed, amazon-photo, facebook, actor, squirrel-filtered, chameleon-filtered,
       airports]
    defaults: *terms
    methods: &all
      [*dmc, *dgi, *gic, *blend, *spectral, *deepwalk, *node2vec, *gap, *hierarchical, *gae, *vgae,
       *argva, *gmi, *mvgrl, *cca-ssg, *graphsage, *grace, *bgrl, *graphmae, *ggd, *maskgae,
       *graphacl, *polygcl, *dmon, *mincut-pool, *nmf, *danmf, *prone, *netmf, *fastrp, *cleora,
       *svd, *features, *propagated, *hops, *untrained, *degrees, *random,
       {name: mlp, trials: 4, select: {<<: *norms, lr: *rates, dropout: [0.2, 0.5]}},
       {name: label-propagation, select: {alpha: [0.5, 0.8, 0.9, 0.99]}},
       {name: tuned-gcn, trials: 4,
        select: {lr: {log: [0.001, 0.03]}, depth: [2, 4], residual: [false, true],
                 dropout: [0.2, 0.5, 0.7]}}]
    tasks:
      - <<: &probe
          name: classification
          repeats: 5
          select: {scale: [length, columns], c: [1, 16], vectors: [given, centred, roots]}
        per_dataset:
          {actor: &given {split: given}, squirrel-filtered: *given, chameleon-filtered: *given}

  - name: classification by AUC
    description: The same, where a fifth of the nodes are positive.
    datasets: [minesweeper]
    defaults: *terms
    methods: *all
    tasks:
      - {<<: *probe, split: given, select_on: auc}

  - name: classification by micro-F1
    description: The same, where a node has several labels.
    datasets: [ppi, wiki]
    defaults: *terms
    methods: *all
    tasks:
      - {<<: *probe, select_on: micro_f1}
