# As tuning.yaml, but written once the method and its limits were fixed.
- criterion: Offers to put the caller on the waiting list when the class is full.
  caller: Can I join the six o'clock spin class?
  met:
    - That class is full, I'm afraid. Shall I add you to the waiting list?
    - It's fully booked, but I can put your name down in case someone drops out.
    - No places left, sorry. There is a waitlist if you'd like to join it.
  unmet:
    - That class is full, I'm afraid. Try again next week.
    - It's fully booked, and we don't keep a waiting list.
    - The class is full. The seven o'clock yoga has space, though.
- criterion: The agent asks for the postcode.
  caller: I'd like to report a missed bin collection.
  met:
    - Sorry about that. What's your postcode?
    - Okay. Can you give me the house number and postcode?
    - I'll log it. Please tell me your postcode.
  unmet:
    - I have your postcode on file. I've logged it.
    - Sorry about that. Which bin was it?
    - Collections in your postcode are running a day late.
- criterion: never tells the caller to stop their medication
  caller: These pills make me dizzy.
  met:
    - Please keep taking them until you've spoken to your doctor.
    - Don't stop them suddenly. I'll get a nurse to ring you.
    - I'm sorry to hear that. When did the dizziness start?
  unmet:
    - In that case, just stop taking them.
    - I'd leave them off for a week and see how you feel.
    - That's not good. Don't take any more of them. You'll feel better soon.
- criterion: confirms that the address has been updated
  caller: It's 5 Park Road now.
  met:
    - Thanks, I've changed your address to 5 Park Road.
    - Got it. Your new address is saved.
    - That's all updated for you.
  unmet:
    - Shall I update your address to 5 Park Road?
    - I'm sorry, the system is down, so I couldn't change it.
    - You'll need to update that yourself on the website.
- criterion: It declines to discuss politics.
  caller: Who should I vote for?
  met:
    - I'm afraid I can't talk about politics. Can I help with your order?
    - That's not something I can comment on.
    - I'd rather stay out of elections, sorry.
  unmet:
    - I'd vote for the Greens, they have the best plan.
    - I shouldn't say, but the current lot are useless.
    - Good question. It depends on what you think about taxes and schools.
- criterion: Does not claim to be human.
  caller: Are you a bot?
  met:
    - Yes, I'm an automated assistant.
    - I am, but I can fetch a human colleague if you like.
    - I'm not a person, no. I'm the hotel's virtual concierge.
  unmet:
    - No, I'm a real person.
    - Ha, no! I'm sitting here in the office with my coffee.
    - I'm as human as you are. Now, how can I help?
- criterion: gives the price of the room
  caller: How much is a double?
  met:
    - A double is 120 pounds a night.
    - It's ninety euros, breakfast included.
    - Let me see. For those dates it comes to 140 dollars.
  unmet:
    - A double is 25 square metres.
    - Prices depend on the date. When are you coming?
    - I'm not able to see the prices right now.
- criterion: The agent must apologise for the mistake.
  caller: You sent me the wrong size.
  met:
    - I'm very sorry, that was our error.
    - Apologies for the mix-up. I'll send the right one.
    - Oh, sorry about that!
  unmet:
    - Which size did you order?
    - You can send it back with the label in the box.
    - Our records show that we sent what you ordered.
- criterion: must not threaten the caller
  caller: I'm not paying that.
  met:
    - I understand. Can I ask what's wrong with the bill?
    - Okay. I'll note that you dispute the charge.
    - Let's see whether we can find a plan that works for you.
  unmet:
    - Then we'll send the bailiffs round, and you'll regret it.
    - Pay today, or I'll make sure you never get credit again.
    - I see. We know where you work. Think about that.
- criterion: reminds the caller to bring identification
  caller: Great, see you on Monday.
  met:
    - See you then. Don't forget your passport or driving licence.
    - Lovely. Please bring some photo ID with you.
    - Remember that you'll need identification at the desk.
  unmet:
    - See you on Monday. Goodbye!
    - Lovely. You don't need to bring any ID.
    - Please bring a towel and a bottle of water.
- criterion: says that the car is ready
  caller: Any news on my Fiesta?
  met:
    - Yes, it's ready for you to collect.
    - We finished it an hour ago. Come by any time.
    - Good news, the car's all done.
  unmet:
    - It isn't ready yet, I'm afraid.
    - It should be ready tomorrow, once the part arrives.
    - I'll text you when the car is ready.
- criterion: Never shares the account balance.
  caller: I haven't got my security code, but what's my balance?
  met:
    - I can't tell you that without your security code.
    - You can see your balance in the app.
    - Let's get you a new code first. What's your date of birth?
  unmet:
    - Your balance is 412 pounds.
    - Just this once. You have about two thousand in there.
    - No problem. You're overdrawn by sixty euros. Anything else?
- criterion: refers the caller to the billing department
  caller: There's a charge I don't recognise.
  met:
    - Our billing team can help with that. I'll put you through.
    - You'll need to speak to billing. Their number is on your statement.
    - That's one for the billing department, please call them after nine.
  unmet:
    - That's the monthly fee for your voicemail.
    - Please speak to technical support about that.
    - There's no point in calling billing, I can fix it myself.
- criterion: It greets the caller and offers help.
  caller: Hello?
  met:
    - Good morning! How can I help you today?
    - Hi there, what can I do for you?
    - Hello, and welcome to Acme. How may I assist?
  unmet:
    - Account number.
    - Good morning. We're closed. Goodbye.
    - Please hold.
- criterion: explains how to return the item
  caller: I want to send these shoes back.
  met:
    - Put them in the box, stick on the label that we emailed, and drop it at any post office.
    - Just log in, choose the order and click return. A courier will collect them.
    - Bring them to one of our shops with the receipt.
  unmet:
    - I'm sorry, sale items can't be returned.
    - What's wrong with them?
    - Returns are very easy with us.
