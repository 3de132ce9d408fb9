# What a caller with a goal listens for, and says. Patterns meet a sentence in lower case,
# and their line breaks count for nothing.

# What these share in meaning is left out when a question is matched with a fact.
ordinary:
  - I am having trouble hearing you.
  - The line broke up.
  - What was that?
  - Was there another matter today?
  - Do you need help with other things?
  - What would you like to do today?
  - Tell me what you are calling about.
  - That is outside what I am able to do.
  - That goes against our policy.
  - We have run out of those.
  - That is all sorted for you.
  - I have taken care of that.
  - It went through.
  - You are in the diary.
  - Thank you for that.
  - Certainly, I can help you with that.
  - I am sorry to hear that.
  - We are open from nine until five.
  - Your appointment is on Tuesday at three.
  - The first free appointment is on Monday morning.
  - First I need to check who you are.
  - Your bill comes to forty pounds.
  - That does not match our records.
  - What is your name?
  - Which day would suit you?
  - Shall I go ahead?

# It wants a fact, even if it has the form of a yes or no.
wants_a_fact: |-
  \b(what|which|who|when|where|how)\b|(tell|give|provide|spell|state|share|specify)\b
  |(have|get|take|ask|need|confirm|verify) (for )?(your|the|a) |let me know
# A yes to these says nothing of the caller.
offer: |-
  shall (i|we)|should i|(would|do) you (like|want|prefer|wish)|how about|what about|(can|may) i (book|go|put|confirm|move)
  |\b(right|correct|ok|okay|suit|suitable|convenient|work|good|fine|proceed|go ahead|sure)\b
begins_late: '\b(time|day|date|name|number) (would|do|shall|should|suits?|works?)\b'
# So plain a question cannot be answered wrongly. To ask it over and over is the agent's fault.
plain_question: |-
  ^(\w+, )?((what is|what's|(can|could|may) i (have|get|take)|(can|could) you (give|tell) me) your
  ( \w+){1,3}|is (this|that) (right|correct))(,? please)?[?.]$
# It asks what the caller would like, and not what is so.
preference: would (you|suit|work|be)|prefer|suit|works? (best |better )?for|want|available|convenient|\bnew\b|like to

# For each kind of fact: the names that it has in `data`, and the questions that ask for it.
facts:
  - named: 'birth|born|dob'
    asked: 'birth|\bborn\b'
  - named: 'surname|last.?name|family'
    asked: '(?<!first )\b(sur)?name\b|who (is|am i|are you)|spell'
  - named: 'first.?name|given|forename'
    asked: '(?<!last )(?<!family )\bname\b|who (is|am i|are you)'
  - named: '^name$|full.?name|guest$|caller|patient$|customer$'
    asked: 'name\b|who (is|am i|are you)|spell'
  - named: 'phone|mobile|^tel'
    asked: 'phone|mobile|contact number|number .*(reach|call)'
  - named: 'mail'
    asked: 'mail'
  - named: 'post.?code|zip'
    asked: 'post(al)? ?code|zip'
  - named: 'address|street'
    asked: '(?<!mail )address|where do you live'
  - named: 'people|party|guests|persons'
    asked: 'how many|party|how large|number of (people|guests)'
  - named: '(^|_)(day|date)$'
    asked: '\bday\b|\bdate\b(?! of birth)|\bwhen\b(?! were)'
  - named: '(^|_)(time|hour)$'
    asked: '\btime\b|\bwhen\b(?! were)'
  - named: 'ref|(^|_)(id|number|no)$'
    asked: 'reference|\bid\b|(order|account|booking|policy|member\w*|confirmation) (number|code)'
  - named: 'code$|^pin'
    asked: '(?<!post )(?<!zip )\bcode\b|\bpin\b'
  - named: 'amount|price|sum$'
    asked: 'how much|amount'
  - named: 'reason|symptom|problem'
    asked: 'reason|\bwhy\b|symptom|problem|the matter'

# Each in the plain manner, the terse and the polite.
lines:
  fact: ["It is {}.", "{}.", "Of course, it is {}."]
  "yes": ["Yes, please.", "Yes.", "Yes, please, thank you."]
  right: ["Yes, that is right.", "Yes, correct.", "Yes, that is right, thank you."]
  "no": ["No. {}", "No. {}", "No, I am sorry. {}"]
  choice: ["{}, please.", "{}.", "{} would be lovely."]
  unknown: ["I do not know that.", "I don't know.", "I am sorry, I do not know that."]
  nudge: ["Can you do that for me now?", "Can you do that?", "Could you do that for me now, please?"]
  unheard: ["Could you say that again?", "Say that again?", "I am sorry, could you say that again?"]

manners:
  terse: hurr|terse|curt|brief|short|impatient|rush|blunt|angry|annoyed
  polite: polite|friendly|courteous|chatty|warm|kind
  quick: hurr|quick|fast|rush|impatient
  slow: slow|elderly|hesita|careful
  singly: one (fact|thing|detail|answer|piece)
