"""Words that people try first, listed before the bundled model was trained.

Each kind runs from common words to rarer ones, with no regard to the vocabulary.
"""

KINDS = {
    "foods": "bread cheese apple soup coffee pizza sandwich banana chocolate noodles"
    " broccoli yogurt pancake avocado ketchup sushi muffin cinnamon burrito zucchini",
    "household things": "chair window blanket spoon towel pillow ladder carpet drawer soap"
    " fridge sofa kettle toothbrush microwave shampoo dishwasher toaster doorbell stapler",
    "feelings": "happy angry afraid lonely proud tired jealous bored nervous grateful"
    " embarrassed excited guilt relief grumpy homesick anxious frustrated nostalgia smug",
    "modern life": "phone internet email laptop traffic supermarket password website airport gym"
    " homework blog wifi podcast smartphone selfie app recycling commute emoji",
    "verbs": "eat sleep laugh swim borrow whisper climb forget cook argue"
    " sneeze yawn bake giggle apologize tickle shrug jog scribble procrastinate",
}
EVERYDAY_WORDS = [word for words in KINDS.values() for word in words.split()]
