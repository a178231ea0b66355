"""Rank the features, grow a tree, predict a day, and save the working."""

from pathlib import Path

import sheetgain

analysis = sheetgain.analyze(Path(__file__).with_name("play_tennis.xlsx"), tree=True)
print(analysis.ranking)
print(analysis.predict({"Outlook": "Sunny", "Humidity": "Normal"}))
analysis.to_excel("play_tennis.gain.xlsx")
