// The four kinds of assessment, in a newcomer's words.

export const KINDS = {
  advice: {
    name: "Advice", verb: "Advise", question: "Which descriptors should I use?",
    answer: "Judges each descriptor on your pictures, warns of those that cannot work here, and recommends a scheme.",
  },
  analysis: {
    name: "Analysis", verb: "Analyze", question: "What do the descriptors see?",
    answer: "Shows which of them repeat each other, which hardly react to your pictures, and what each one adds.",
  },
  evaluation: {
    name: "Evaluation", verb: "Evaluate", question: "How good are the results?",
    answer: "Searches with the labelled pictures, and scores schemes and measures side by side.",
  },
  tuning: {
    name: "Tuning", verb: "Tune", question: "Can they be better?",
    answer: "Learns weights and measures from your ground truth, and checks the gain on pictures that it has not seen.",
  },
};
