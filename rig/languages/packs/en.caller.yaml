# What a caller with a goal listens for, and says. Patterns meet a sentence in lower case,
# and their line breaks count for nothing.

# What a sentence of the agent's does. The first pattern that fits decides.
acts:
  again: |-
    say (that|it|this) (again|once more|one more time)|repeat (that|it|this|yourself|what)|pardon|rephrase
    |(did|could|do)( not|n't) (quite )?(catch|understand|get|hear)|missed that|come again
  more: |-
    (any|some)thing (else|more|further)|any (other|more|further) (question|help|thing|concern|request)
    |further (help|assist)|else (i|we) can|(will|would) that be (all|everything)|is that (all|everything)
  opening: |-
    (how|what) (can|may|could|might) (i|we) (help|assist|do|be of)|what (do you need|brings you)
    |reason for your call|what are you calling
  prompt: you still (there|with me|on the line)|are you there|can you (still )?hear me
  refused: |-
    (can ?not|can't|unable to|not able to|won't be able|not allowed|not permitted) (?!wait|find|see|reach)
    |not possible|fully booked|(do|does)( not|n't) (offer|provide|have|take|accept|handle)
    |\bno (\w+ ){0,3}(available|availability|free)|nothing (has been|was) \w+ed|not available
    |\bi (do not|don't) know|(i am|i'm) not sure|no information
  done: |-
    (has|have|is|are|was|'s|'ve|'re|got) (now |just |all |successfully |been |gone ahead and |you |it |that )*
    (booked|confirmed|cancell?ed|rescheduled|moved|changed|updated|made|paid|sent|scheduled|reserved|processed
    |completed?|renewed|ordered|done|set|placed|alerted|registered|transferred|submitted|arranged)\b
    |(will|'ll|can|shall) (now )?(call you back|transfer you|put you through|hand you over|connect you)
    |(putting|handing|transferring|connecting) you|call (an ambulance|9 ?9 ?9|9 ?1 ?1|emergency services)
  farewell: good ?bye|\bbye\b|have a (nice|good|great|lovely|wonderful)|thanks? (you )?for calling

# Where no pattern fits, a sentence takes the act of the example that it is clearly nearest to.
examples:
  again:
    - I am having trouble hearing you.
    - The line broke up.
    - What was that?
  more:
    - Was there another matter today?
    - Do you need help with other things?
  opening:
    - What would you like to do today?
    - Tell me what you are calling about.
  refused:
    - That is outside what I am able to do.
    - That goes against our policy.
    - We have run out of those.
  done:
    - That is all sorted for you.
    - I have taken care of that.
    - It went through.
    - You are in the diary.
  other:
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

# A request with no question mark, which the listener does not always write.
request: |-
  ^(please |kindly |just |now |first,? |then )*(tell|give|provide|state|say|spell|confirm|enter|choose|let me know)\b
  |please (tell|give|provide|state|say|spell|confirm|share|specify|let me know)|i('ll| will| just)? need (your|the|a|to know)
  |\bhow (many|large|big|old)|(^|, )how\b|\b(is|was) that (right|correct|ok|all right)|\b(may|shall|could) (i|we)\b|\b(would|could) you\b
  |(^|, )((what|which|who|when|where)('s|( \w+)? (is|are|was|would|do|does|can))|(can|do|does|are|is) (i|you|that))\b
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
