# The two papers' claims on equal terms: asked of `standard`, with more seeds on Cora and CiteSeer.
# The claims are worded as in `paper` and `paper-full`, so that their verdicts can be compared.
name: fair
extends: standard
experiments:
  - name: classification
    seeds: 5
    most_seeds: &three
      {pubmed: 3, amazon-photo: 3, facebook: 3, actor: 3, squirrel-filtered: 3,
       chameleon-filtered: 3, airports: 3}
    claims:
      - &dgi
        says: Deep MinCut classifies better than DGI, except on PubMed.
        datasets: [cora, citeseer]
        method: dmc
        beats: dgi
      - &shallow
        says: Deep MinCut classifies better than spectral embedding and DeepWalk.
        <<: &dmc {method: dmc, datasets: [cora, citeseer, pubmed]}
        beats: [spectral, deepwalk]
      - &cuts {says: Deep MinCut classifies better than GAP and DANMF., <<: *dmc, beats: [gap, danmf]}
      # Neither paper has an untrained control.
      - &untrained
        says: Deep MinCut classifies better than no training, at equal width.
        <<: *dmc
        beats: controls
      - says: GIC classifies better than DGI.
        <<: &gic {method: gic, datasets: [cora, citeseer, pubmed, amazon-photo]}
        beats: dgi
      - {says: "GIC classifies better than no training, at equal width.", <<: *gic, beats: controls}

  - name: classification by micro-F1
    claims:
      - {<<: [&wiki {datasets: wiki, metric: micro_f1}, *dgi]}
      - {<<: [*wiki, *shallow]}
      - {<<: [*wiki, *cuts]}
      - {<<: [*wiki, *untrained]}

  - name: links and clusters
    seeds: 5
    most_seeds: {<<: *three, minesweeper: 3, ppi: 3, wiki: 3}
    claims:
      - {says: Deep MinCut clusters better than DGI., <<: *dmc, task: clustering, beats: dgi}
      - says: GIC predicts links better than DGI.
        <<: &links {task: link-ranking, method: gic, datasets: [cora, citeseer, pubmed]}
        beats: dgi
      - {says: "GIC predicts links better than no training, at equal width.", <<: *links, beats: controls}
      - says: GIC predicts links better than VGAE and ARGVA.
        <<: *links
        datasets: [cora, citeseer]
        beats: [vgae, argva]
      - {says: GIC clusters better than DGI., <<: *links, task: clustering, beats: dgi}
      - says: GIC clusters better than its other rivals.
        <<: *links
        task: clustering
        datasets: [cora, citeseer]
        beats: [gmi, mvgrl, vgae, argva, danmf]
