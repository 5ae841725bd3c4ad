name: Human values
multiple: true
guidelines: >
  Read each sentence in its document, and choose **every** value that the speaker appeals to,
  whether to praise it or to warn of its loss. Choose "none applies" for greetings, procedure and
  plain statements of fact.


  The ten values are those of Ishita, Oard, Fleischmann, Cheng and Templeton (2010). Their paper
  prints no definitions: the definitions and examples here are Intercoder's own.
labels:
  - name: Effectiveness
    definition: Things working well, and reaching their goal without waste or delay.
    examples: [One shared form would halve the time it takes to get a permit.]
  - name: Human Welfare
    definition: The well-being, safety and fair treatment of other people or of the public.
    examples: [No child in this county should have to go to school hungry.]
  - name: Importance
    definition: Something is said to matter greatly, or to be urgent or essential.
    examples: [No question before this committee is more pressing.]
  - name: Independence
    definition: Freedom to choose, speak and act without control by others.
    examples: [People should decide for themselves what they read.]
  - name: Innovation
    definition: Invention, creativity, research and doing things in a new way.
    examples: [The next great idea may come from two students in a garage.]
  - name: Law and Order
    definition: Laws, rules and their enforcement, and the stability that they bring.
    examples: [Those who break the rules must answer for it in court.]
  - name: Nature
    definition: Care for the environment, the climate, land, water and living things.
    examples: ["Once the marsh is drained, the birds will not come back."]
  - name: Personal Welfare
    definition: The speaker's or an individual's own needs, health, comfort or advantage.
    examples: [I want to retire without worrying about my own medical bills.]
  - name: Power
    definition: Control, influence or leadership over people, markets or resources.
    examples: [Three firms now decide who may reach the customer.]
  - name: Wealth
    definition: Money, profit, cost, investment and economic growth.
    examples: [The port brings forty million a year into the local economy.]
