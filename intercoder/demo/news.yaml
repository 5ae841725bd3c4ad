name: Climate news
guidelines: |
  Read the whole article before you answer. Judge what it says, and not what you know of the topic.

  An article is about climate change if that is its subject, or the stated reason for its subject.
  Weather alone is not, and nor is a passing mention.
questions:
  - name: relevant
    prompt: Is the article about climate change?
    labels: ["Yes", "No"]
  - name: frames
    prompt: How does it frame the issue?
    help: Choose each frame that takes up at least a paragraph.
    ask_if: {relevant: ["Yes"]}
    multiple: true
    labels:
      - {name: Conflict, definition: People or groups disagree with or blame each other.}
      - {name: Economy, definition: "Costs, prices, jobs or profits."}
      - {name: Human interest, definition: The issue is told through one person's life.}
      - {name: Morality, definition: "What is fair, or what is owed to others."}
      - {name: Science, definition: "Measurements, forecasts or how something works."}
  - name: tone
    prompt: How hopeful is it, from 1 (bleak) to 5 (hopeful)?
    ask_if: {relevant: ["Yes"]}
    scale: ordinal
    cannot_tell: true
    labels: [1, 2, 3, 4, 5]
  - name: sources
    prompt: How many different people are quoted directly?
    kind: number
    min: 0
  - name: note
    prompt: Anything that the curator should know?
    kind: text
    required: false
