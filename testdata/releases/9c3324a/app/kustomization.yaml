resources: [chart.yaml]
components: [chartmend]
