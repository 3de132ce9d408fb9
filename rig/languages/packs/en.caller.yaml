# The words of a caller with a goal. What the agent's words mean is the model's to say.

# Each move in the plain manner, the terse, the polite and the angry.
lines:
  fact: ["It is {}.", "{}.", "Of course, it is {}.", "It is {}. How hard can this be?"]
  plain_fact: ["{}.", "{}.", "{}, thank you for asking.", "{}, obviously."]
  spell: ["It is spelled {}.", "{}.", "Of course, it is spelled {}.", "For goodness' sake. {}."]
  "yes": ["Yes, please.", "Yes.", "Yes, please, thank you.", "Yes, get on with it."]
  right: ["Yes, that is right.", "Yes, correct.", "Yes, that is right, thank you.", "Yes, that is right, finally."]
  correct: ["No, it should be {}.", "No, {}.", "Sorry, no, it should be {}.", "No, listen. It should be {}."]
  "no": ["No. {}", "No. {}", "No, I am sorry. {}", "No, that is no good. {}"]
  choice: ["{}, please.", "{}.", "{} would be lovely.", "{}, then."]
  first: ["The first one, please.", "The first.", "The first would be lovely.", "The first, whatever."]
  other: ["What else do you have?", "What else is there?", "Could you tell me what else you have?", "Great. So what do you have?"]
  any:
    - "{} Otherwise I have no preference."
    - "{} Anything else is fine."
    - "{} Beyond that, I really do not mind."
    - "{} I do not care about the rest."
  unknown: ["I do not know that.", "I don't know.", "I am sorry, I do not know that.", "How should I know?"]
  enough: ["No, thank you.", "No, thanks.", "No, but thank you for offering.", "No. That is enough."]
  next: ["One more thing. {}", "Also, {}", "Thank you, and one more thing. {}", "I am not finished. {}"]
  nudge: ["Can you do that for me now?", "Can you do that?", "Could you do that for me now, please?", "Well, are you going to do it?"]
  wait: ["Are you still there?", "Hello?", "Excuse me, are you still there?", "Hello? I am still waiting."]
  unheard: ["Could you say that again?", "Say that again?", "I am sorry, could you say that again?", "What? Say that again."]
  change:
    - "Actually, I have changed my mind. Make it {}."
    - "Actually, make it {}."
    - "I am so sorry, I have changed my mind. Could you make it {}?"
    - "No, forget that. Make it {}."
  person: ["Can I speak to a real person?", "A real person, please.", "Could I possibly speak to a real person?", "Get me a real person."]
slip: "{}, no, sorry, I mean {}"
cutting_in: Sorry to cut in.
joint: ", and "
labelled: "{} for {}"
affirmative: ["yes", "true"]
negative: ["no", "false"]
# They hold no fact that an agent could ask for.
asides:
  - Oh, it has been such a week, you would not believe it.
  - Sorry, the kettle was making a noise.
  - You know, my neighbour was saying how good you are.
  - Now where was I? I keep losing my thread.
  - Honestly, all these machines, I never get used to them.
  - The weather has been dreadful, hasn't it?

# The words by which `manner` names each way to behave.
manners:
  terse: hurr|terse|curt|brief|short|impatient|rush|blunt
  polite: polite|friendly|courteous|chatty|warm|kind
  angry: angry|annoyed|furious|rude|irritat|frustrat
  quick: hurr|quick|fast|rush|impatient
  slow: slow|elderly|hesita|careful
  singly: one (fact|thing|detail|answer|piece)
  changes: chang\w+ (\w+ )?mind|indecisive
  slips: wrong|slip|misspeak|corrects
  rambles: rambl|digress|talkative
  interrupts: interrupt|cuts in|barge
  person: (ask|want|demand)\w* .*(person|human|operator)

# Spoken forms of a stretch of time: the hours of each part of a day, and the words before a limit.
day_parts: {morning: [6, 12], afternoon: [12, 18], evening: [17, 22]}
relative_days: {day after tomorrow: 2, tomorrow: 1, today: 0, tonight: 0, yesterday: -1}
an_hour: "at {}"
earliest: [after]
latest: [before, by]
